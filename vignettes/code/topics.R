## ---- table
library(mazeru)
library(ggplot2)
set.seed(1)
plot_purchases(item ~ customer, baskets) + labs(x = "Item", y = "Customer")

## ---- counts
plot_purchases(item ~ customer, baskets, type = "counts")

## ---- dice
theta <- c(breakfast = 0.7, snacks = 0.3)
phi <- rbind(
  breakfast = c(bread = 0.5, milk = 0.4, crisps = 0.1),
  snacks = c(bread = 0.0, milk = 0.2, crisps = 0.8)
)
topic <- sample(names(theta), 8, replace = TRUE, prob = theta)
vapply(topic, function(k) sample(colnames(phi), 1, prob = phi[k, ]), "")

## ---- fit
fit <- fit_lda(item ~ customer, baskets, k = 4, alpha = 0.5, beta = 0.5)

## ---- plate
plot_model(fit)

## ---- data
item <- factor(baskets$item)
stan_data <- list(
  N = nrow(baskets), D = max(baskets$customer), V = nlevels(item), K = 4,
  customer = baskets$customer, item = as.integer(item), alpha = 0.5, beta = 0.5
)

## ---- print
fit

## ---- switching
unaligned <- update(fit, relabel = "none")
milk <- sprintf("phi[%d,%d]", 1:4, match("milk", levels(item)))
bayesplot::mcmc_trace(unaligned, pars = milk) + guides(colour = guide_legend("Chain"))

## ---- alignment
data.frame(
  variable = c(milk, "lp__"),
  unaligned = summary(unaligned, c(milk, "lp__"))$rhat,
  aligned = summary(fit, c(milk, "lp__"))$rhat
)

## ---- topics
plot(fit, "topics", top = 8) + labs(y = "Item")

## ---- customers
plot(fit, "customers", customers = 1:6)

## ---- predict
newcomer <- data.frame(customer = "new", item = c("rice", "miso", "tofu", "soap"))
predict(fit, newcomer)

## ---- learnt
learnt <- update(fit, alpha = NULL, beta = NULL)
summary(learnt, c("alpha", "beta"))[c("variable", "q5", "median", "q95")]

## ---- vb
approximate <- update(fit, method = "vb")
plot(approximate, "elbo")

## ---- compare
topics <- function(fit) xtabs(beta ~ term + topic, tidy(fit, matrix = "beta"))
likeness <- cor(topics(fit), topics(approximate))
round(likeness, 2)
width <- function(fit) with(tidy(fit, matrix = "gamma"), mean(conf.high - conf.low))
c(gibbs = width(fit), vb = width(approximate))

## ---- solution-simulate
recovery <- function(size) {
  truth <- simulate_lda(customers = 50, items = 30, k = 3, sizes = size, seed = 1)
  found <- fit_lda(item ~ customer, truth$data, k = 3, items = 1:30, method = "vb")
  # Each true topic's correlation with its best match
  apply(cor(t(truth$phi), topics(found)), 1, max)
}
rbind(`4` = recovery(4), `100` = recovery(100))

## ---- solution-alpha
even <- update(fit, alpha = 5)
largest <- function(fit) with(tidy(fit, matrix = "gamma"), mean(tapply(gamma, document, max)))
c(sparse = largest(fit), even = largest(even))

## ---- solution-k
choose_k(fit, 2:6)

## ---- solution-perplexity
held <- baskets$customer > 60
gibbs <- update(fit, data = baskets[!held, ])
vb <- update(gibbs, method = "vb")
sapply(list(gibbs = gibbs, vb = vb), lda_perplexity, baskets[held, ])
