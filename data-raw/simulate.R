# Simulates the bundled data sets. Run from the package's root, with the package installed.
set.seed(2027)

n <- 1000
age <- round(stats::runif(n, 18, 75))
price <- round(stats::runif(n, 0.8, 1.2), 2)
never <- stats::runif(n) < stats::plogis(-1.5 + 0.03 * (age - 45))
heavy <- stats::runif(n) < stats::plogis(-0.7 - 0.04 * (age - 45))
rate <- ifelse(heavy, 10 * exp(-0.5 * (price - 1)), 2.5 * exp(-2 * (price - 1)))
sweets <- data.frame(
  id = seq_len(n),
  n_buy = stats::rpois(n, rate) * !never,
  age = age,
  price = price,
  segment = factor(
    ifelse(never, "never", ifelse(heavy, "heavy", "light")),
    c("never", "light", "heavy")
  )
)
save(sweets, file = "data/sweets.rda", compress = "xz")

aisles <- list(
  breakfast = c("bread", "butter", "cereal", "coffee", "eggs", "jam", "milk", "yoghurt"),
  dinner = c("cabbage", "chicken", "leek", "miso", "noodles", "rice", "salmon", "tofu"),
  snacks = c("biscuits", "chocolate", "cola", "crisps", "gum", "ice cream", "nuts", "sweets"),
  household = c("batteries", "bin bags", "bleach", "foil", "shampoo", "soap", "sponges", "tissues")
)
items <- unlist(aisles, use.names = FALSE)
own_aisle <- outer(seq_along(aisles), rep(seq_along(aisles), lengths(aisles)), "==")
phi <- own_aisle * stats::rgamma(length(own_aisle), 3) + 0.05
baskets <- do.call(
  rbind,
  lapply(seq_len(80), function(customer) {
    theta <- stats::rgamma(length(aisles), 0.5)
    topics <- sample(length(aisles), round(stats::rlnorm(1, 3, 0.4)), replace = TRUE, prob = theta)
    data.frame(
      customer = customer,
      item = vapply(topics, function(k) sample(items, 1, prob = phi[k, ]), "")
    )
  })
)
save(baskets, file = "data/baskets.rda", compress = "xz")
