## ---- table
library(mazeru)
library(ggplot2)
set.seed(1)
plot_purchases(item ~ customer, baskets) + labs(x = words$item, y = words$customer)

## ---- counts
plot_purchases(item ~ customer, baskets, type = "counts") + labs(y = words$frequency)

## ---- dice
theta <- c(breakfast = 0.7, snacks = 0.3)
phi <- rbind(
  breakfast = c(bread = 0.5, milk = 0.4, crisps = 0.1),
  snacks = c(bread = 0.0, milk = 0.2, crisps = 0.8)
)
topic <- sample(names(theta), 8, replace = TRUE, prob = theta)
vapply(topic, function(k) sample(colnames(phi), 1, prob = phi[k, ]), "")

## ---- simulate
simulated <- simulate_lda()
str(simulated)

## ---- fit
fit <- fit_lda(item ~ customer, baskets, k = 4)
fit

## ---- plate
plot_model(fit)

## ---- alignment
shares <- as.array(fit, variable = sprintf("theta[1,%d]", 1:4))
aligned <- shares[, , 1]
unaligned <- sapply(1:4, function(chain) shares[, chain, chain])
c(aligned = posterior::rhat(aligned), unaligned = posterior::rhat(unaligned))

## ---- topics
plot(fit, "topics", top = 8) + labs(x = words$probability, y = words$item)

## ---- customers
plot(fit, "customers", customers = 1:6) + labs(x = words$topic, y = words$share)

## ---- predict
newcomer <- data.frame(customer = "new", item = c("rice", "miso", "tofu", "soap"))
predict(fit, newcomer)

## ---- vb
approximate <- update(fit, method = "vb")
plot(approximate, "elbo") + labs(x = words$iteration)

## ---- compare
topics <- function(fit) xtabs(beta ~ term + topic, tidy(fit, matrix = "beta"))
likeness <- cor(topics(fit), topics(approximate))
round(likeness, 2)
width <- function(fit) with(tidy(fit, matrix = "gamma"), mean(conf.high - conf.low))
c(gibbs = width(fit), vb = width(approximate))
