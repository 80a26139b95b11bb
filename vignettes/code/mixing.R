## ---- bars
library(mazeru)
library(ggplot2)
set.seed(1)
buyers <- subset(sweets, segment != "never")
ggplot(buyers, aes(n_buy)) +
  geom_bar() +
  labs(x = "Bags bought", y = "Customers")

## ---- single
single <- fit_mixture(n_buy ~ 1, buyers, k = 1)
bayesplot::pp_check(single, type = "bars") + labs(x = "Bags bought", y = "Customers")

## ---- fit
wide <- c(lambda ~ cauchy(0, 10), weight ~ dirichlet(1))
fit <- fit_mixture(n_buy ~ 1, buyers, k = 2, prior = wide)

## ---- plate
plot_model(fit)

## ---- summed
plot_model(fit, hidden = FALSE)

## ---- underflow
a <- log(0.5) + dpois(500, 2.5, log = TRUE)
b <- log(0.5) + dpois(500, 10, log = TRUE)
c(a = a, b = b, naive = log(exp(a) + exp(b)), careful = log_sum_exp(a, b))

## ---- cmdstanr
file <- system.file("stan", "poisson_mixture_unordered.stan", package = "mazeru")
model <- cmdstanr::cmdstan_model(file, dir = tempdir())
stan_fit <- model$sample(list(N = nrow(buyers), y = buyers$n_buy))

## ---- switching
unordered <- update(fit, relabel = "none")
bayesplot::mcmc_trace(unordered, regex_pars = "lambda") + guides(colour = guide_legend("Chain"))

## ---- diagnostics
summary(unordered, "lambda")[c("variable", "mean", "sd", "rhat", "ess_bulk")]

## ---- cured
bayesplot::mcmc_trace(fit, regex_pars = "lambda") + guides(colour = guide_legend("Chain"))
fit

## ---- overlay
bayesplot::pp_check(fit, type = "bars") + labs(x = "Bags bought", y = "Customers")

## ---- scatter
scatter <- function(replicates, title) {
  bayesplot::ppc_scatter_avg(buyers$n_buy, replicates) +
    expand_limits(x = c(0, 11)) +
    labs(x = "Average replicate", y = "Bags bought", subtitle = title)
}
scatter(posterior_predict(fit), "Class from the weights")
scatter(posterior_predict(fit, conditional = TRUE), "Class from the membership")

## ---- membership
counts <- data.frame(n_buy = 0:12)
classes <- cbind(counts, membership(fit, counts))
ggplot(classes, aes(factor(n_buy), p_2)) +
  geom_col() +
  labs(x = "Bags bought", y = "Probability of being heavy")

## ---- individual
individual <- update(fit, mixing = "individual")
rbind(shared = coef(fit)[1:2], individual = coef(individual))

## ---- own
buyers$n_buy[1:3]
bayesplot::mcmc_intervals(individual, pars = c("weight[1,2]", "weight[2,2]", "weight[3,2]"))

## ---- gaussian
geyser <- fit_mixture(waiting ~ 1, faithful, k = 2, family = "gaussian")
plot(geyser) + labs(x = "Minutes between eruptions")

## ---- choose
comparison <- choose_k(update(fit, prior = NULL), k = 1:4)
comparison

## ---- solution-membership
draws <- as.data.frame(fit)
light <- log(draws$`weight[1]`) + dpois(5, draws$`lambda[1]`, log = TRUE)
heavy <- log(draws$`weight[2]`) + dpois(5, draws$`lambda[2]`, log = TRUE)
mean(exp(heavy - log_sum_exp(light, heavy)))
membership(fit, data.frame(n_buy = 5))

## ---- solution-three
spare <- update(fit, k = 3)
summary(spare, c("lambda", "weight"))[c("variable", "q5", "median", "q95")]

## ---- solution-prior
vague <- choose_k(update(fit, prior = lambda ~ lognormal(0, 10)), k = 1:4)
data.frame(
  k = 1:4,
  elpd_change = round(vague$elpd - comparison$elpd, 1),
  evidence_change = round(vague$log_evidence - comparison$log_evidence, 1)
)
