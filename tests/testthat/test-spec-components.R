test_that("a component may be a thousand times narrower than another, in every family", {
  set.seed(1)
  z <- c(rnorm(40, 3, 1e-3), rnorm(1000))
  width <- sd(z[1:40])
  narrowest <- function(y, family, variable, power) {
    fit <- fit_mixture(y, family = family, seed = 1)
    min(summary(fit, variable = variable)$median^power)
  }
  expect_near(narrowest(z, "gaussian", "sigma", 1) / width, 1, 0.08)
  expect_near(narrowest(exp(z), "lognormal", "sigma", 1) / width, 1, 0.08)
  expect_near(narrowest(exp(z / 2), "gamma", "shape", -0.5) / (width / 2), 1, 0.08)
  share <- plogis(z / 2)
  beta_width <- sd(share[1:40]) / sqrt(plogis(1.5) * plogis(-1.5))
  expect_near(narrowest(share, "beta", "phi", -0.5) / beta_width, 1, 0.08)
})

test_that("tight lines keep their width", {
  set.seed(1)
  x <- runif(200, 0, 10)
  fit <- fit_mixture(y ~ x, data.frame(x, y = c(1, 3) * x + rnorm(200, 0, 0.05)), 2, "gaussian")
  expect_near(summary(fit, variable = "sigma")$median, 0.05, 0.012)
})

test_that("the pooled prior on the widths is the stated one", {
  y <- c(-1, 0.2, 1.3)
  fit <- fit_mixture(y, family = "gaussian", prior_only = TRUE, relabel = "none", seed = 1)
  draws <- as.matrix(fit)
  logs <- log(draws[, c("sigma[1]", "sigma[2]")])
  spread <- sqrt(mean((y - mean(y))^2))
  covariance <- 4 + diag(1.25^2, 2)
  density <- -mahalanobis(logs, rep(log(spread), 2), covariance) / 2 -
    log(2 * pi * sqrt(det(covariance))) -
    rowSums(logs) +
    rowSums(dnorm(draws[, c("mu[1]", "mu[2]")], mean(y), 2.5 * spread, log = TRUE))
  expect_equal(draws[, "lprior"], density)
})

test_that("rare events and rare classes are not pulled up", {
  table <- data.frame(y = 0:1, n = c(1e6, 20))
  fit <- fit_mixture(y ~ 1, table, k = 1, weights = n, seed = 1)
  expect_near(coef(fit) / 2e-5, 1, 0.02)
  set.seed(1)
  fit <- fit_mixture(rnorm(1000, 20 * (1:1000 <= 5)), family = "gaussian", seed = 1)
  expect_mean(fit, "weight[2]", 6 / 1002)
})
