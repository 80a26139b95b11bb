test_that("bad responses are refused with the column, the first bad row and the cause", {
  refused <- function(values, pattern) {
    expect_refusal(
      fit_mixture(`5% {n}` ~ 1, data.frame(`5% {n}` = values, check.names = FALSE)),
      paste0("5% \\{n\\} .*", pattern)
    )
  }
  refused(c(1, 9.5, 2.5), "whole counts, but row 2 is 9.5.*gaussian")
  refused(c(1, 2, -1), "negative, but row 3 is -1")
  refused(c(1, Inf), "finite.* row 2 is Inf")
  refused(c("3", "1,200", "N/A"), "\"1,200\" and \"N/A\".*row 2")
  refused(factor(c(5, 7)), "a factor")
  expect_refusal(fit_mixture(y ~ 1, data.frame(y = c(-1, 2, -3)), subset = 2:3), "row 3 is -3")
  expect_refusal(fit_mixture(n_by ~ 1, sweets), "Cannot find the column n_by")
})

test_that("any kind of table or column gives the result of a plain one", {
  for (package in c("tibble", "data.table", "bit64", "haven")) {
    skip_if_not_installed(package)
  }
  plain <- quick(fit_zip, n_buy ~ age, sweets)
  labelled <- haven::labelled_spss(c(sweets$n_buy, 99), c(refused = 99), na_values = 99)
  variants <- list(
    tibble::as_tibble(sweets),
    data.table::as.data.table(sweets),
    sweets[1000:1, ],
    transform(sweets, n_buy = bit64::as.integer64(n_buy), age = bit64::as.integer64(age)),
    tibble::tibble(n_buy = labelled, age = haven::labelled(c(sweets$age, 30), label = "Age")),
    transform(sweets, n_buy = n_buy * 0.1 * 10, age = scale(age, FALSE, FALSE))
  )
  for (data in variants) {
    expect_equal(coef(quick(fit_zip, n_buy ~ age, data)), coef(plain), tolerance = 1e-6)
  }
  expect_equal(unname(coef(quick(fit_zip, sweets$n_buy ~ sweets$age))), unname(coef(plain)))
})

test_that("numbers that were read as text do not become a factor", {
  data <- data.frame(y = 1:8, income = c(901:906, "1,200", "N/A"))
  expect_refusal(fit_zip(y ~ income, data), "income should hold numbers.*\"1,200\"")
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

test_that("aliased columns are named, and priors and predictions still work", {
  sweets$twice <- 2 * sweets$price
  expect_message(
    fit <- fit_zip(n_buy ~ price + twice, sweets, prior = b_twice ~ normal(0, 1), seed = 1),
    "b_twice is aliased"
  )
  expect_converged(fit)
  expect_near(fitted(fit), fitted(fit_zip(n_buy ~ price, sweets, seed = 1)), 0.03)
  cells <- data.frame(y = 1:30, a = c("p", "p", "q"), b = c("r", "s", "r"))
  expect_message(fit <- fit_mixture(y ~ a * b, cells, k = 1, seed = 1), "b_aq:bs is aliased")
  expect_true(is.finite(predict(fit, data.frame(a = "q", b = "s"))$upper))
})

test_that("bars are never a logical or", {
  expect_refusal(fit_mixture(n_buy ~ price | age, sweets), "mixing = ~z")
  expect_refusal(fit_zip(n_buy ~ price + (1 | id), sweets), "group = ~id")
  expect_refusal(fit_zip(n_buy ~ price, sweets, zi = ~ (1 | id)), "group = ~id")
  expect_refusal(fit_zip(n_buy ~ price | age, sweets, zi = ~price), "once")
})

test_that("the dot leaves out the response, the weights and the group", {
  sweets$n <- 2
  fit <- fit_zip(n_buy ~ . - segment, sweets, weights = n, group = ~id, seed = 1)
  expect_named(coef(fit), c("b_Intercept", "b_age", "b_price", "zi"))
  expect_equal(nobs(fit), 2000)
})

test_that("levels that look alike are pointed out", {
  data <- data.frame(y = 1:12, shop = c("north", "North.", "south"))
  expect_message(fit_mixture(y ~ shop, data, k = 1, seed = 1), "differ only in case")
})
