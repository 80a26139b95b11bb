test_that("rows of weight 0 are not reported as missing", {
  fit <- quick(fit_zip, count ~ shop, visits, weights = as.numeric(shop != "a"))
  expect_false(grepl("Dropped", printed(fit)))
  expect_equal(is.na(fitted(fit)), visits$shop == "a")
})

test_that("augment() and pp_check() line up under na.omit", {
  visits$count[2] <- NA
  fit <- quick(fit_zip, count ~ price, visits, na.action = na.omit)
  expect_equal(augment(fit, visits)$.fitted, append(fitted(fit), NA, 1))
  points <- quietly(bayesplot::pp_check(fit, "intervals", x = "price"))$data
  expect_equal(list(points$x, points$y_obs), list(visits$price[-2], visits$count[-2]))
})

test_that("all parts use the same rows, and predictions keep missing ones in place", {
  sweets$age[c(2, 5)] <- NA
  expect_message(
    fit <- fit_zip(n_buy ~ price | age, sweets, seed = 1),
    "Dropped 2 rows with missing values in age"
  )
  expect_identical(fit$draws, fit_zip(n_buy ~ price | age, sweets[-c(2, 5), ], seed = 1)$draws)
  expect_equal(nobs(fit), 998)
  for (values in list(
    fitted(fit),
    residuals(fit),
    predict(fit)$upper,
    membership(fit)$class,
    log_lik(fit)[1, ],
    fitted(fit, sweets)
  )) {
    expect_equal(which(is.na(values)), c(2, 5))
  }
  expect_equal(nrow(loo(fit)$pointwise), 998)
  expect_draws(bayesplot::pp_check(fit, "intervals", ndraws = 20, x = "price"))
  expect_length(fitted(quietly(update(fit, na.action = na.omit))), 998)
  expect_refusal(update(fit, na.action = na.fail), "age cannot be missing.* row 2")
})
