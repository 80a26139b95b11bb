test_that("priors that make no sense are refused", {
  refused <- function(prior, pattern, ...) {
    expect_refusal(fit_mixture(n_buy ~ 1, sweets, prior = prior, ...), pattern)
  }
  refused(zi ~ beta(1, 1), "has no zi")
  refused(lambda[1] ~ gamma(1, 1), "symmetric")
  refused(weight ~ dirichlet(c(1, 2)), "symmetric")
  refused(lambda ~ normal(c(1, 9), 1), "one number for each")
  refused(lambda ~ normal(0, -1), "positive")
  refused(lambda ~ weibull(1, 1), "the distributions are")
  refused(lambda ~ beta(1, 1), "lambda takes")
  refused(c(lambda ~ gamma(1, 1), lambda ~ gamma(2, 1)), "more than one")
  refused(b_mixing ~ normal(1, 1), "symmetric", mixing = ~age)
})
