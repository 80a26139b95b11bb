test_that("exact ones are refused by the beta family, and fitted by fit_zoib()", {
  share <- c(0.2, 0.5, 1, 0.7, 1, 0.4)
  expect_refusal(fit_mixture(share, k = 1, family = "beta"), "share .* row 3 is 1.*fit_zoib")
  fit <- fit_zoib(share, seed = 1)
  expect_mean(fit, "zoi", 3 / 8)
  expect_mean(fit, "coi", 3 / 4)
})
