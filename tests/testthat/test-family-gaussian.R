test_that("a prior on the variance includes its Jacobian", {
  y <- c(1.2, -0.4, 2.5, 0.3, 1.9)
  fit <- fit_mixture(
    y,
    k = 1,
    family = "gaussian",
    prior = c(mu ~ normal(0, 2), sigma^2 ~ inv_gamma(3, 4)),
    seed = 1
  )
  grid <- expand.grid(mu = seq(-6, 8, 0.02), variance = seq(0.01, 60, 0.02))
  likelihood <- rowSums(sapply(y, dnorm, grid$mu, sqrt(grid$variance), log = TRUE))
  prior <- dnorm(grid$mu, 0, 2, log = TRUE) +
    dgamma(1 / grid$variance, 3, 4, log = TRUE) -
    2 * log(grid$variance)
  exact <- quadrature(likelihood + prior, 0.02^2)
  expect_mean(fit, "sigma", exact$mean(sqrt(grid$variance)))
  expect_evidence(fit, exact$log_integral, 1e-3)
})

test_that("no component collapses on tied values", {
  fit <- quietly(fit_mixture(
    waiting ~ 1,
    faithful,
    k = 3,
    family = "gaussian",
    prior = sigma ~ lognormal(2, 1),
    seed = 1
  ))
  expect_converged(fit)
  sigma <- as.matrix(fit, variable = "sigma")
  expect_gt(min(sigma), 1 / sqrt(12))
  expect_lt(mean(sigma < 0.5), 0.01)
  expect_match(printed(prior_summary(fit)), "below at sigma = 0.2887")
})

test_that("many rows, whose jumps are evaluated in lots, give the closed form", {
  set.seed(1)
  y <- rnorm(5e4, 3, 2)
  fit <- fit_mixture(y, k = 1, family = "gaussian", seed = 1)
  draws <- as.data.frame(fit)
  # At this size the priors do not matter, and both pivots are standard normal.
  pivots <- cbind(
    (draws$mu - mean(y)) / draws$sigma * sqrt(5e4),
    (5e4 * var(y) / draws$sigma^2 - 5e4) / sqrt(1e5)
  )
  expect_near(colMeans(pivots), 0, 4 / sqrt(4000))
  expect_near(colMeans(pivots^2), 1, 4 * sqrt(2 / 2000))
})
