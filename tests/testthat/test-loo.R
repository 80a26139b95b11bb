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
    expect_equal(quietly(waic(fit))$estimates, quietly(loo::waic(log_lik))$estimates)
    expect_match(printed(ours), "elpd_loo")
  }
})

test_that("loo compares and weights fits", {
  criteria <- list(zip = quietly(loo(shop_zip)), mixture = quietly(loo(shop_mixture)))
  expect_lt(loo::loo_compare(criteria)[2, "elpd_diff"], -20)
  expect_gt(loo::loo_model_weights(criteria)[["mixture"]], 0.9)
})

test_that("loo() stays finite where the importance weights span thousands of nats", {
  fit <- quietly(fit_mixture(0, k = 1, chains = 1, iter_sampling = 100, seed = 1))
  fit <- with_values(fit, list(lambda = 40 * (1:100)))
  ours <- quietly(loo(fit))
  peer <- quietly(loo::loo(cbind(log_lik(fit), 0), r_eff = c(1, 1), cores = 1))
  expect_equal(ours$pointwise[1, "elpd_loo"], peer$pointwise[1, "elpd_loo"])
})

test_that("loo() and waic() warn exactly when the loo package does", {
  warns <- function(code) tryCatch(is.null(code), warning = function(w) TRUE)
  outcomes <- sapply(c(3, 9, 14, 60), function(outlier) {
    fit <- quietly(fit_mixture(c(rep(2:4, 5), outlier), k = 1, iter_sampling = 100, seed = 1))
    r_eff <- quietly(loo(fit))$diagnostics$r_eff
    expect_equal(warns(loo(fit)), warns(loo::loo(log_lik(fit), r_eff = r_eff, cores = 1)))
    expect_equal(warns(waic(fit)), warns(loo::waic(log_lik(fit))))
    c(warns(loo(fit)), warns(waic(fit)))
  })
  expect_equal(outcomes[, c(1, 4)], cbind(c(FALSE, FALSE), TRUE))
})

test_that("several fits are compared by name, and unlike responses warn", {
  both <- quietly(loo(shop_zip, two = shop_mixture))
  expect_equal(rownames(both$diffs), c("two", "shop_zip"))
  expect_equal(both$loos$shop_zip, quietly(loo(shop_zip)))
  expect_match(printed(both), "elpd_diff")
  expect_equal(rownames(quietly(waic(shop_zip, shop_mixture))$diffs)[1], "shop_mixture")
  expect_warning(loo::loo_compare(both$loos), NA)
  expect_refusal(loo(shop_zip, moment_match = TRUE), "unknown argument: `moment_match`")
  logged <- quietly(loo(quick(fit_mixture, log(price) ~ 1, shops, k = 1, family = "gaussian")))
  raw <- quietly(loo(quick(fit_mixture, price ~ 1, shops, k = 1, family = "lognormal")))
  expect_warning(loo::loo_compare(logged, raw), "same y variable")
})
