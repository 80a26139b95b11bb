test_that("one Poisson rate has its conjugate posterior and evidence", {
  y <- c(0, 3, 1, 4)
  fit <- fit_mixture(y, k = 1, prior = lambda ~ gamma(2, 0.5), seed = 1)
  expect_mean(fit, "lambda", 10 / 4.5)
  expect_evidence(fit, 2 * log(0.5) + lgamma(10) - 10 * log(4.5) - sum(lfactorial(y)))
})

test_that("a hurdle with a vanishing mean still gives counts of at least 1", {
  set.seed(1)
  data <- data.frame(weeks = 1, y = rpois(100, 1))
  for (family in c("poisson", "negbin")) {
    fit <- quick(fit_hurdle, y ~ offset(log(weeks)), data, family = family)
    rare <- data.frame(weeks = rep(c(1e-12, 1e-300), 100))
    expect_near(mean(posterior_predict(fit, rare)), 1 - coef(fit)[["hu"]], 0.02)
    expect_setequal(c(posterior_predict(fit, rare)), 0:1)
    expect_equal(fitted(fit, rare), rep(1 - summary(fit, "hu")$median, 200))
  }
})
