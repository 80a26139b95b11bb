test_that("a huge shape gives the Poisson likelihood", {
  set.seed(1)
  y <- rpois(300, 6)
  expect_converged(fit_mixture(y, k = 1, family = "negbin", seed = 1))
  fit <- quick(fit_mixture, y, k = 1, family = "negbin", prior = shape ~ lognormal(35, 1))
  expect_equal(
    log_lik(fit, draw_ids = 1)[1, ],
    dpois(y, as.matrix(fit)[1, "mu"], log = TRUE),
    tolerance = 1e-10
  )
})
