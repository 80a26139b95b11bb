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

test_that("failed trajectories are judged by what the other moves achieved", {
  problems <- function(divergent, saturated, rescues) {
    moves <- data.frame(
      name = c("Nuts", "Independence"),
      steps = 1000,
      accepted = c(900, rescues),
      divergent = c(divergent, 0),
      saturated = c(saturated, 0)
    )
    sampler_problems(list(moves = moves, divergence_rate = divergent / 1000, searches_agree = TRUE))
  }
  expect_null(problems(20, 0, 500))
  expect_match(problems(20, 0, 50), "2.0% of the trajectories diverged")
  expect_null(problems(0, 300, 500))
  expect_match(problems(0, 300, 50), "30% .* largest tree depth")
})

test_that("searches that disagree, and runs that were thrown away, are reported", {
  fit <- example_fit
  fit$sampling[c("searches_agree", "searches", "agreeing_searches", "discarded_runs")] <-
    list(FALSE, 24L, 1L, 1L)
  expect_false(glance(fit)$converged)
  expect_match(printed(fit), "1 run mixed too slowly.*only 1 of 24 independent searches")
})
