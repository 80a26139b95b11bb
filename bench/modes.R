# Whether every seed finds the same posterior, with k too small, right and too large. A fit is wrong
# if it is called converged while its log evidence is more than 1 below another seed's. The second
# argument is the number of seeds.
source("bench/common.R")
options(mc.cores = 1)
seeds <- seq_len(as.integer(c(commandArgs(TRUE)[-1], 10)[1]))

set.seed(2027)
diamonds <- ggplot2::diamonds[sample(53940, 5000), ]
gems <- with(diamonds, cbind(log(price), log(carat), depth))
crabs <- MASS::crabs[4:8]
banknote <- public_data("banknote", "mclust")[-1]
thyroid <- public_data("thyroid", "mclust")[-1]
acidity <- public_data("acidity", "mclust")
articles <- public_data("bioChemists", "pscl")
betablocker <- public_data("betablocker", "flexmix")
patent <- public_data("patent", "flexmix")
curves <- public_data("NPreg", "flexmix")
whiskey <- local({
  utils::data("whiskey", package = "flexmix", envir = environment())
  whiskey$Incidence[rep(seq_along(whiskey$Freq), whiskey$Freq), ]
})
twelve <- islands(1500, 12, 4)
nine <- islands(800, 9, 6)
three <- clusters(600, 3, 3)
items <- answers(1000, 15, 6)
baskets <- matrix(rpois(2400, (diag(8) * 5 + 1)[sample(8, 300, TRUE), ]), 300)
class <- sample(5, 1000, TRUE, 5:1)
five <- data.frame(
  id = rep(1:200, 5),
  x = rnorm(1000),
  count = rpois(1000, c(1, 6, 15, 40, 90)[class]),
  amount = rgamma(1000, 15, 15 / 3^class),
  share = rbeta(1000, 40 * (class / 6), 40 * (1 - class / 6))
)
five$line <- rnorm(1000, c(-4, -2, 0, 2, 4)[class] * five$x + class %% 2, 0.5)
five$visits <- rpois(1000, exp(five$id %% 4 + 0.2 * five$x)) * rbinom(1000, 1, 0.8)
spiked <- rnorm(8000, rep(c(0, 6, 1), c(5000, 2900, 100)), rep(c(1, 1, 0.01), c(5000, 2900, 100)))
table <- customer_table(800, 6, 4)
holed <- penguins()
holed[matrix(runif(4 * nrow(holed)) < 0.15, ncol = 4)] <- NA

normal <- function(y, k, ...) fit_mixture(y, k = k, family = "gaussian", ...)
cases <- alist(
  "diamonds, k = 3" = normal(gems, 3),
  "penguins, k = 2" = normal(penguins(), 2),
  "penguins, k = 4" = normal(penguins(), 4),
  "crabs, k = 4" = normal(crabs, 4),
  "banknote, k = 3" = normal(banknote, 3),
  "thyroid, k = 3" = normal(thyroid, 3),
  "iris, shared, k = 4" = normal(iris[1:4], 4, covariance = "shared"),
  "quakes, k = 3" = normal(quakes[1:3], 3),
  "faithful, k = 3" = normal(faithful, 3),
  "swiss, diagonal, k = 3" = normal(swiss, 3, covariance = "diagonal"),
  "galaxies, k = 4" = normal(MASS::galaxies, 4),
  "acidity, k = 3" = normal(acidity, 3),
  "geyser, k = 2" = normal(MASS::geyser$duration, 2),
  "rivers, lognormal, k = 2" = fit_mixture(rivers, family = "lognormal"),
  "articles, ZIP, k = 2" = fit_zip(art ~ ment + fem, articles, k = 2),
  "articles, negbin hurdle" = fit_hurdle(art ~ . | ., articles, family = "negbin"),
  "betablocker, k = 3" = fit_mixture(
    cbind(Deaths, Total - Deaths) ~ Treatment, betablocker, 3, "binomial", group = ~Center
  ),
  "patent, k = 3" = fit_mixture(Patents ~ lgRD, patent, k = 3, mixing = ~RDS),
  "NPreg, k = 2" = fit_mixture(yn ~ x + I(x^2), curves, family = "gaussian"),
  "whiskey, k = 3" = fit_mixture(whiskey, k = 3, family = "categorical"),
  "12 clusters, k = 3" = normal(twelve, 3),
  "12 clusters, k = 5" = normal(twelve, 5),
  "9 clusters, diagonal, k = 3" = normal(nine, 3, covariance = "diagonal"),
  "9 clusters, shared, k = 4" = normal(nine, 4, covariance = "shared"),
  "3 clusters, k = 3" = normal(three, 3),
  "3 clusters, k = 5" = normal(three, 5),
  "6 latent classes, k = 3" = fit_mixture(items, k = 3, family = "categorical"),
  "6 latent classes, k = 7" = fit_mixture(items, k = 7, family = "categorical"),
  "8 kinds of basket, k = 3" = fit_mixture(baskets, k = 3),
  "5 rates, k = 3" = fit_mixture(count ~ 1, five, k = 3),
  "5 rates, k = 6" = fit_mixture(count ~ 1, five, k = 6),
  "5 amounts, gamma, k = 3" = fit_mixture(amount ~ 1, five, k = 3, family = "gamma"),
  "5 shares, beta, k = 2" = fit_mixture(share ~ 1, five, family = "beta"),
  "5 lines, k = 3" = fit_mixture(line ~ x, five, k = 3, family = "gaussian"),
  "4 kinds of customer, ZIP, k = 3" = fit_zip(visits ~ x, five, k = 3, group = ~id),
  "4 kinds of customer, mixed, k = 3" = fit_mixture(table, k = 3, family = attr(table, "family")),
  "4 kinds of customer, mixed, k = 5" = fit_mixture(table, k = 5, family = attr(table, "family")),
  "penguins with holes, k = 3" = normal(holed, 3),
  "iris, Student, k = 3" = fit_mixture(iris[1:4], k = 3, family = "student"),
  "a spike in a hump, k = 3" = normal(spiked, 3)
)

results <- parallel::mclapply(chosen(cases), mc.cores = 2, mc.preschedule = FALSE, function(call) {
  runs <- vapply(seeds, FUN.VALUE = numeric(3), function(seed) {
    run <- timed(eval(rlang::call_modify(call, seed = seed)))
    c(run$cpu, glance(run$value)$converged, log_evidence(run$value)[["estimate"]])
  })
  shortfall <- max(runs[3, ]) - runs[3, ]
  c(
    seconds = stats::median(runs[1, ]),
    converged = sum(runs[2, ]),
    wrong = sum(runs[2, ] & shortfall > 1),
    shortfall = max(shortfall)
  )
})
results <- do.call(rbind, results)
print(round(results, 2))
cat(sprintf(
  "%d fits: %d converged, and %d of those wrong\n",
  nrow(results) * length(seeds), sum(results[, "converged"]), sum(results[, "wrong"])
))
