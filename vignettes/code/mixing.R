## ---- bars
library(mazeru)
library(ggplot2)
set.seed(1)
buyers <- subset(sweets, segment != "never")
ggplot(buyers, aes(n_buy)) +
  geom_bar() +
  labs(x = words$bags, y = words$customers)

## ---- single
single <- fit_mixture(n_buy ~ 1, buyers, k = 1)
bayesplot::pp_check(single, type = "bars") + labs(x = words$bags, y = words$customers)

## ---- fit
wide <- c(lambda ~ cauchy(0, 10), weight ~ dirichlet(1))
fit <- fit_mixture(n_buy ~ 1, buyers, k = 2, prior = wide)

## ---- plate
plot_model(fit)

## ---- summed
plot_model(fit, hidden = FALSE)

## ---- underflow
terms <- log(c(0.5, 0.5)) + dpois(500, c(2.5, 10), log = TRUE)
terms
exp(-800)
log(sum(exp(terms)))
log_sum_exp(terms)

## ---- stan
cat(readLines(system.file("stan", "poisson_mixture.stan", package = "mazeru")), sep = "\n")

## ---- print
fit

## ---- switching
unaligned <- update(fit, relabel = "none")
bayesplot::mcmc_trace(unaligned, regex_pars = "lambda")

## ---- cured
bayesplot::mcmc_trace(fit, regex_pars = "lambda")

## ---- overlay
bayesplot::ppc_dens_overlay(buyers$n_buy, posterior_predict(fit, ndraws = 8)) +
  labs(x = words$bags)

## ---- scatter
replicates <- posterior_predict(fit, ndraws = 500, conditional = TRUE)
bayesplot::ppc_scatter_avg(buyers$n_buy, replicates) +
  labs(x = words$replicated, y = words$bags)

## ---- membership
counts <- data.frame(n_buy = 0:12)
classes <- cbind(counts, membership(fit, counts))
ggplot(classes, aes(n_buy, p_2)) +
  geom_col() +
  scale_x_continuous(breaks = counts$n_buy) +
  labs(x = words$bags, y = words$heavy)

## ---- individual
individual <- update(fit, mixing = "individual")
rbind(shared = coef(fit)[1:2], individual = coef(individual))
biggest <- which.max(buyers$n_buy)
own <- summary(individual, variable = sprintf("weight[%d,2]", biggest))
c(own_weight = own$mean, membership = membership(individual)$p_2[biggest])

## ---- gaussian
geyser <- fit_mixture(waiting ~ 1, faithful, k = 2, family = "gaussian")
plot(geyser) + labs(x = words$waiting, y = words$share)

## ---- choose
comparison <- choose_k(update(fit, prior = NULL), k = 1:4)
comparison
