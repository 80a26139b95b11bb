test_that("slips in other arguments get our own errors", {
  expect_refusal(fit_mixture(n_buy ~ 1, sweets, group = customer), "group = ~column")
  expect_refusal(fit_mixture("n_buy ~ +", sweets), "Cannot read the formula")
  expect_refusal(simulate(example_fit, seed = "a"), "`seed` must be")
  expect_refusal(simulate_lda(seed = "a"), "`seed` must be")
  expect_refusal(as.matrix(example_fit, variable = "lambda[", regex = TRUE), "regular expression")
  expect_refusal(waic(quietly(update(example_fit, chains = 1, iter_sampling = 1))), "two draws")
})

test_that("wrong arguments are refused", {
  expect_refusal(fit_mixture(n_buy ~ 1, sweets, iter = 10), "unknown argument: `iter`")
  expect_refusal(fit_mixture(n_buy ~ 1, sweets, k = 2.5), "`k` must be one whole number")
  expect_refusal(fit_mixture(n_buy ~ 1, sweets, family = poisson("identity")), "log link")
  expect_refusal(fit_mixture(n_buy ~ 1, sweets, family = Gamma()), "not the inverse link")
  expect_refusal(fit_zip(n_buy ~ 1, sweets, family = "gamma"), "fit_hurdle")
  expect_refusal(fit_mixture(n_buy ~ 1, sweets[0, ]), "no rows")
})
