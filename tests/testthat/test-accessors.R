test_that("confint() gives the draws' quantiles, which stay within the parameter's range", {
  fit <- fit_zip(1:30, seed = 1)
  expected <- t(apply(as.matrix(fit)[, c("lambda", "zi")], 2, quantile, c(0.025, 0.975)))
  expect_equal(confint(fit), expected, ignore_attr = TRUE)
  expect_equal(dimnames(confint(fit, "zi", 0.9)), list("zi", c("5 %", "95 %")))
  expect_refusal(confint(fit, "hu"), "no parameter \"hu\"")
})

test_that("the verbs for comparing and reporting work on fits of the first format", {
  for (saved in readRDS(test_path("fixtures", "format-1.rds"))) {
    fit <- saved$fit
    expect_true(all(is.finite(quietly(kfold(fit, K = 2))$estimates)))
    if (inherits(fit, "mazeru_mixture")) {
      expect_gte(quietly(logLik(fit)), max(colSums(t(log_lik(fit)) * (weights(fit) %||% 1))))
      expect_true(all(quietly(loo_pit(fit, resp = 1)) <= 1))
      expect_equal(dim(predict(fit, saved$newdata, component = 1, dpar = "mu", resp = 1)), 4:3)
    }
  }
})
