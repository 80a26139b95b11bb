test_that("the prior of nu is cut off at 1 and normalised, so the evidence is that of quadrature", {
  y <- c(-0.4, 0.1, 0.5, 9)
  prior <- c(mu ~ normal(0, 1), sigma ~ lognormal(0, 0.3), nu ~ exponential(0.5))
  fit <- fit_mixture(y, k = 1, family = "student", prior = prior, seed = 1)
  grid <- expand.grid(mu = seq(-4, 4, 0.1), sigma = seq(0.2, 4, 0.05), nu = seq(1.05, 25, 0.1))
  exact <- quadrature(cell = 0.1 * 0.05 * 0.1, with(grid, {
    rowSums(dt(outer(-mu, y, `+`) / sigma, nu, log = TRUE)) - 4 * log(sigma) +
      dnorm(mu, log = TRUE) + dlnorm(sigma, 0, 0.3, log = TRUE) + dexp(nu - 1, 0.5, log = TRUE)
  }))
  expect_mean(fit, c("mu", "sigma", "nu"), vapply(grid, exact$mean, 0))
  expect_evidence(fit, exact$log_integral, 0.002)
})
