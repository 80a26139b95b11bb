years <- expand.grid(year = 2015:2024, shop = c("a", "b"), copy = 1:30)
ends <- data.frame(year = c(2015, 2024), shop = rep(c("a", "b"), each = 2))
trend <- ifelse(years$shop == "a", 1, -1) * (years$year - 2019.5)

test_that("nearly collinear columns get the estimates of glm()", {
  set.seed(1)
  years$crossed <- rpois(600, exp(1.5 + 0.12 * trend))
  years$curved <- rpois(600, exp(2 + 0.02 * (years$year - 2019.5)^3))
  for (formula in c(crossed ~ year * shop, curved ~ year + I(year^2) + I(year^3))) {
    fit <- quietly(fit_mixture(formula, years, k = 1, seed = 1))
    expect_converged(fit)
    shifted <- function(data) transform(data, year = year - 2020)
    peer <- predict(glm(formula, poisson, shifted(years)), shifted(ends), "response")
    expect_near(fitted(fit, ends) / peer, 1, 0.02)
  }
})

test_that("so do they in the zero part and in the shares", {
  set.seed(1)
  years$first <- rbinom(600, 1, plogis(0.3 * trend))
  peer <- predict(glm(first ~ year * shop, binomial, years), ends, "response")
  years$y <- (1 - years$first) * (1 + rpois(600, 3))
  hurdle <- fit_hurdle(y ~ 1 | year * shop, years, seed = 1)
  expect_near(predict(hurdle, ends, type = "zero")$estimate, peer, 0.015)
  years$y <- rnorm(600, years$first, 0.05)
  mixture <- fit_mixture(y ~ 1, years, family = "gaussian", mixing = ~ year * shop, seed = 1)
  expect_near(fitted(mixture, ends), peer, 0.02)
})

test_that("shifting or rescaling a covariate changes no prediction, and no evidence", {
  set.seed(1)
  few <- transform(years[1:20, ], y = rpois(20, 3))
  fits <- lapply(list(identity, function(year) (2020 - year) / 1000), function(change) {
    fit <- fit_mixture(y ~ year * shop, transform(few, year = change(year)), k = 1, seed = 1)
    c(fitted(fit, transform(ends, year = change(year))), log_evidence(fit)[[1]])
  })
  expect_near(fits[[1]], fits[[2]], c(0.05 * fits[[2]][1:4], 0.03))
})

test_that("a steep slope on a skewed covariate is not shrunk", {
  set.seed(1)
  x <- rlnorm(2000, 0, 1.5)
  data <- data.frame(x, y = rbinom(2000, 1, plogis(-2 + 2 * x)))
  peer <- coef(summary(quietly(glm(y ~ x, binomial, data))))
  fit <- fit_mixture(y ~ x, data, k = 1, family = "binomial", seed = 1)
  expect_near(coef(fit), peer[, 1], 0.3 * peer[, 2])
})

test_that("a rare level has the prior of a common one", {
  scale <- function(count) {
    data <- data.frame(y = 0:1, shop = rep(c("a", "b"), c(1000 - count, count)))
    prior_summary(quick(fit_mixture, y ~ shop, data, k = 1, family = "binomial"))$prior[2]
  }
  expect_equal(scale(2), scale(500))
})

test_that("a stated prior holds beside default ones on collinear columns", {
  years$y <- 1
  prior <- b_year ~ normal(0.1, 0.02)
  fit <- fit_mixture(y ~ year * shop, years, k = 1, prior = prior, prior_only = TRUE, seed = 1)
  expect_mean(fit, "b_year", 0.1)
  expect_near(summary(fit, variable = "b_year")$sd, 0.02, 0.002)
})

test_that("with three components, every log odds has a stated t prior, which is normalised", {
  data <- data.frame(y = 0, x = c(-1, 1))
  prior <- c(b_mixing ~ student_t(4, 0, 2), b_mixing_Intercept ~ normal(0, 1))
  prior <- c(prior, lambda ~ gamma(1, 1e6))
  fit <- quietly(
    fit_mixture(y ~ 1, data, 3, mixing = ~x, prior = prior, relabel = "none", seed = 1)
  )
  odds <- as.matrix(fit, variable = "b_mixing_x")
  expect_near(colMeans(abs(cbind(odds, odds[, 1] - odds[, 2])) < 2), 2 * pt(1, 4) - 1, 0.04)
  # Two zeros are all but certain under such rates.
  expect_evidence(fit, 0)
})
