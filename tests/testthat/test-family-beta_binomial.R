test_that("quantile residuals are right for few trials and for very many", {
  set.seed(1)
  for (n in c(8, 3000, 1e6)) {
    y <- rbinom(500, n, rbeta(500, 3, 5))
    fit <- fit_mixture(cbind(y, n - y) ~ 1, k = 1, family = "beta_binomial", seed = 1)
    expect_near(coef(fit), c(3 / 8, 8), c(0.03, 3))
    expect_gt(ks.test(residuals(fit, "quantile", ndraws = 10), "pnorm")$p.value, 0.01)
  }
})
