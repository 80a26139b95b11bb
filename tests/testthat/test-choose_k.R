test_that("the true k of well-separated data is found, under any plan", {
  set.seed(1)
  fit <- quietly(fit_mixture(rpois(600, c(2, 15, 50)), k = 1, seed = 1))
  comparison <- choose_k(fit, 1:4)
  expect_named(
    comparison,
    c(
      "k",
      "elpd",
      "elpd_diff",
      "se_diff",
      "log_evidence",
      "se_log_evidence",
      "probability",
      "converged",
      "fit"
    )
  )
  expect_equal(which.max(comparison$probability), 3)
  expect_equal(sum(comparison$probability), 1)
  expect_true(all(comparison$converged))
  peer <- loo::loo_compare(stats::setNames(lapply(comparison$fit, loo), 1:4))
  expect_equal(sort(comparison$se_diff), sort(unname(peer[, "se_diff"])))
  expect_match(printed(comparison), "depends on the prior")
  expect_draws(plot(comparison))
  skip_on_cran()
  previous <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(previous))
  expect_identical(choose_k(fit, 1:4), comparison)
})

test_that("the fit's priors are kept for every k", {
  fit <- quick(
    fit_zip,
    n_buy ~ 1,
    sweets,
    k = 2,
    prior = c(lambda ~ gamma(2, 0.3), weight ~ dirichlet(c(2, 2)))
  )
  priors <- lapply(choose_k(fit, c(1, 3))$fit, function(fit) prior_summary(fit)$prior)
  expect_equal(
    priors,
    list(c("gamma(2, 0.3)", "beta(1, 1)"), c("gamma(2, 0.3)", "dirichlet(2, 2)", "beta(1, 1)"))
  )
})

test_that("the print says when the two criteria disagree", {
  comparison <- choose_k(example_fit, 1:2)
  expect_match(printed(comparison), "both favour k = 2")
  comparison$log_evidence <- rev(comparison$log_evidence)
  expect_match(printed(comparison), "disagree")
})

test_that("topics are compared by held-out perplexity", {
  comparison <- choose_k(quick(fit_lda, item ~ customer, baskets, k = 2), c(1, 4))
  expect_lt(comparison$perplexity[2], 0.85 * comparison$perplexity[1])
  expect_draws(plot(comparison))
})

test_that("a beta prior on two shares carries over to more", {
  fit <- quick(fit_mixture, count ~ 1, visits, prior = weight ~ beta(3, 3))
  expect_identical(
    choose_k(fit, 3)$fit[[1]]$draws,
    quick(fit_mixture, count ~ 1, visits, k = 3, prior = weight ~ dirichlet(3))$draws
  )
})
