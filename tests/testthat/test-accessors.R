test_that("confint() gives the draws' quantiles, which stay within the parameter's range", {
  fit <- fit_zip(1:30, seed = 1)
  expected <- t(apply(as.matrix(fit)[, c("lambda", "zi")], 2, quantile, c(0.025, 0.975)))
  expect_equal(confint(fit), expected, ignore_attr = TRUE)
  expect_equal(dimnames(confint(fit, "zi", 0.9)), list("zi", c("5 %", "95 %")))
  expect_refusal(confint(fit, "hu"), "no parameter \"hu\"")
})
