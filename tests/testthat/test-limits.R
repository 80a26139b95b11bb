test_that("results past the limits are refused before they are made", {
  fit <- fit_mixture(rep(sweets$n_buy, 200), seed = 1)
  expect_refusal(posterior_predict(fit), "800,000,000 numbers \\(6.4 GB\\).*ndraws")
  expect_equal(dim(posterior_predict(fit, ndraws = 2)), c(2, 2e5))
  expect_equal(nrow(loo(fit)$pointwise), 2e5)
  expect_refusal(fit_mixture(n_buy ~ 1, sweets, k = 31), "from 1 to 30")
  expect_refusal(fit_mixture(n_buy ~ factor(id), sweets), "2,000 coefficients")
  expect_refusal(fit_mixture(n_buy ~ factor(id %% 500), sweets), "1,002 parameters")
  expect_refusal(fit_mixture(y ~ id, data.frame(y = 1, id = paste("no.", 1:5000))), "group = ~id")
  expect_refusal(fit_mixture(n_buy ~ 1, sweets, chains = 64, iter_sampling = 1e5), "iter_sampling")
  expect_refusal(fit_lda(matrix(1e9), k = 2), "purchases; the limit")
})

test_that("each verb is refused with advice about its own arguments", {
  fit <- fit_mixture(y ~ 1, data.frame(y = c(0, 1, 8, 9), n = 2.5e5), weights = n, seed = 1)
  expect_refusal(loo(fit, save_psis = TRUE), "4,000,000,000 numbers.*save_psis = FALSE")
  expect_refusal(bayesplot::pp_check(fit, "loo_intervals", max_rows = Inf), "sample of the rows")
  expect_refusal(simulate(fit, 2e9), "8,000,000,000 numbers.*nsim")
})
