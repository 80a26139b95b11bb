test_that("no component is narrower than the rounding, and the cut prior is normalised", {
  y <- rep(c(1, 2, 3, 8, 20, 21, 40), c(30, 3, 2, 1, 2, 1, 1))
  prior <- c(mu ~ lognormal(0.5, 0.5), shape ~ lognormal(4, 2))
  draws <- as.matrix(quietly(fit_mixture(y, k = 3, family = "gamma", prior = prior, seed = 1)))
  expect_gt(min(draws[, 1:3] / sqrt(draws[, 4:6])), 1 / sqrt(12))
  # The cut moves with the mean, and must leave the mean's own prior as it was.
  fit <- fit_mixture(y, family = "gamma", prior = prior, prior_only = TRUE, seed = 1)
  expect_near(mean(log(as.matrix(fit, variable = "mu"))), 0.5, 0.035)
})
