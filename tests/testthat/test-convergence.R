test_that("a short fit says that it has not converged, when made and when printed", {
  expect_warning(fit <- update(example_fit, iter_sampling = 20), class = "mazeru_not_converged")
  expect_match(printed(fit), "not converged.*Raise iter_sampling")
})

test_that("unaligned chains disagree, and the fit says so", {
  expect_warning(fit <- fit_mixture(n_buy ~ 1, sweets, relabel = "none", seed = 1), "not converged")
  expect_gt(summary(fit)$rhat[1], 1.5)
  expect_match(printed(fit), "not converged.*relabel = \"auto\"")
  expect_equal(loo(fit)$estimates, loo(example_fit)$estimates)
})
