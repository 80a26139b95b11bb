# The Stan program that the first lecture shows, beside the call that it is said to match.
source("bench/common.R")
y <- sweets$n_buy[sweets$segment != "never"]
file <- system.file("stan", "poisson_mixture.stan", package = "mazeru")
stan <- cmdstanr::cmdstan_model(file, dir = tempdir())$sample(
  list(N = length(y), y = y),
  seed = 1,
  refresh = 0
)
fit <- fit_mixture(y, prior = c(lambda ~ cauchy(0, 10), weight ~ dirichlet(1)), seed = 1)
both <- lapply(list(stan$draws(), posterior::as_draws(fit)), function(draws) {
  posterior::summarise_draws(
    posterior::subset_draws(draws, c("lambda", "weight")),
    "mean",
    "sd",
    "mcse_mean"
  )
})
print(both)
stopifnot(
  abs(both[[1]]$mean - both[[2]]$mean) < 4 * sqrt(both[[1]]$mcse_mean^2 + both[[2]]$mcse_mean^2)
)
