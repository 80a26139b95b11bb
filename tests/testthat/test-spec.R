test_that("every distribution is truncated to its parameter's range and normalised", {
  densities <- list(
    "normal(1, 2)" = function(x) dnorm(x, 1, 2),
    "student_t(3, 1, 2)" = function(x) dt((x - 1) / 2, 3) / 2,
    "cauchy(-1, 2)" = function(x) dcauchy(x, -1, 2),
    "lognormal(0, 1)" = dlnorm,
    "exponential(2)" = function(x) dexp(x, 2),
    "gamma(2, 3)" = function(x) dgamma(x, 2, 3),
    "inv_gamma(3, 2)" = function(x) dgamma(1 / x, 3, 2) / x^2
  )
  for (name in names(densities)) {
    density <- densities[[name]]
    fit <- fit_zip(
      0:5,
      prior = lapply(paste(c("lambda", "zi"), "~", name), as.formula),
      prior_only = TRUE,
      seed = 1
    )
    draws <- as.data.frame(fit)
    mass <- function(upper) integrate(density, 0, upper, rel.tol = 1e-10)$value
    expect_equal(
      draws$lprior,
      log(density(draws$lambda) / mass(Inf) * density(draws$zi) / mass(1)),
      tolerance = 1e-7
    )
    expect_near(
      c(mean(draws$lambda < 1), mean(draws$zi < 0.5)),
      c(mass(1) / mass(Inf), mass(0.5) / mass(1)),
      0.045
    )
  }
})

test_that("a prior is about the coefficient as reported, whatever the covariate's scale", {
  data <- data.frame(y = 1:20, x = 1e6 + 1:20 * 1e4, z = 1:4)
  prior <- c(b_Intercept ~ normal(3, 2), b ~ normal(0, 1e-6), b_z ~ gamma(3, 2))
  fit <- fit_mixture(y ~ x + z, data, k = 1, prior = prior, prior_only = TRUE, seed = 1)
  expect_mean(fit, c("b_Intercept", "b_x", "b_z"), c(3, 0, 1.5))
  expect_near(summary(fit)$sd[1:3] / c(2, 1e-6, sqrt(3) / 2), 1, 0.08)
})

test_that("with three components every log odds has the stated prior", {
  prior <- c(b_mixing ~ normal(0, 2), b_mixing_Intercept ~ normal(0, 1))
  draws <- as.matrix(fit_mixture(
    n_buy ~ 1,
    sweets[1:50, ],
    k = 3,
    mixing = ~price,
    prior = prior,
    prior_only = TRUE,
    relabel = "none",
    seed = 1
  ))
  odds <- draws[, c("b_mixing_price[2]", "b_mixing_price[3]")]
  expect_near(apply(cbind(odds, odds[, 1] - odds[, 2]), 2, sd), 2, 0.13)
})

test_that("under the defaults, a change of units changes nothing else", {
  set.seed(1)
  data <- data.frame(x = runif(100))
  data$y <- rnorm(100, c(0, 5) + data$x)
  plain <- fit_mixture(y ~ x, data, family = "gaussian", seed = 1)
  scaled <- fit_mixture(I(1e4 * y + 7e6) ~ I(1e6 * x + 3e9), data, family = "gaussian", seed = 1)
  expect_converged(scaled)
  expect_near((fitted(scaled) - 7e6) / 1e4, fitted(plain), 0.03)
  expect_near(log_evidence(scaled)[1] + 100 * log(1e4), log_evidence(plain)[1], 0.03)
})
