test_that("frequencies equal the expanded data", {
  set.seed(1)
  table <- data.frame(y = rnorm(12, c(0, 6)), x = runif(12), n = rep(0:3, 3))
  weighted <- quietly(fit_mixture(y ~ scale(x), table, family = "gaussian", weights = n, seed = 1))
  expanded <- quietly(fit_mixture(
    y ~ scale(x),
    table[rep(1:12, table$n), ],
    family = "gaussian",
    seed = 1
  ))
  expect_equal(prior_summary(weighted)[1:4], prior_summary(expanded)[1:4])
  expect_equal(nobs(weighted), 18)
  expect_equal(ncol(log_lik(weighted)), 12)
  expect_near(log_evidence(weighted)[1], log_evidence(expanded)[1], 0.15)

  counts <- as.data.frame(table(y = sweets$n_buy), stringsAsFactors = FALSE)
  fit <- fit_mixture(as.numeric(y) ~ 1, counts, weights = Freq, seed = 1)
  expect_identical(fit$draws, example_fit$draws)
  expect_equal(loo(fit)$estimates, loo(example_fit)$estimates)
  expect_equal(waic(fit)$estimates, waic(example_fit)$estimates)
  expect_refusal(fit_mixture(y ~ 1, table, weights = x), "whole frequencies")
})
