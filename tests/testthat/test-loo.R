test_that("the summary equals the posterior package's", {
  fits <- quietly(list(
    example_fit,
    update(example_fit, relabel = "none", iter_sampling = 201),
    update(example_fit, chains = 1, iter_sampling = 15),
    fit_lda(
      item ~ customer,
      baskets[1:40, ],
      k = 2,
      iter_sampling = 101,
      steps_per_draw = 1,
      seed = 1
    )
  ))
  for (fit in fits) {
    peer <- quietly(posterior::summarise_draws(posterior::as_draws_array(fit)))
    expect_equal(
      as.list(summary(fit)),
      lapply(peer, function(x) as.vector(unclass(x))),
      tolerance = 1e-8
    )
  }
})

test_that("a short fit says that it has not converged, when made and when printed", {
  expect_warning(fit <- update(example_fit, iter_sampling = 20), class = "mazeru_not_converged")
  expect_match(printed(fit), "not converged.*Raise iter_sampling")
})

test_that("loo() and waic() equal the loo package's", {
  fits <- list(
    fit_zip(n_buy ~ price, sweets[1:80, ], seed = 1),
    quick(fit_lda, item ~ customer, baskets[1:90, ], k = 2)
  )
  for (fit in fits) {
    log_lik <- log_lik(fit)
    efficiency <- apply(exp(log_lik), 2, function(x) {
      quietly(posterior::ess_mean(matrix(x, nrow(fit$draws)))) / length(x)
    })
    peer <- quietly(loo::loo(
      log_lik,
      r_eff = efficiency,
      cores = 1
    ))
    ours <- quietly(loo(fit))
    expect_equal(ours$estimates, peer$estimates)
    expect_equal(ours$pointwise[, -2], peer$pointwise[, -2], tolerance = 1e-6)
    expect_equal(ours$diagnostics$n_eff, peer$diagnostics$n_eff, tolerance = 1e-6)
    expect_equal(waic(fit)$estimates, quietly(loo::waic(log_lik))$estimates)
    expect_match(printed(ours), "elpd_loo")
  }
})
