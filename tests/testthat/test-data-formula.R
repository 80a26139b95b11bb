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

test_that("an offset is one also under its package's name", {
  named <- quick(fit_zip, count ~ price + stats::offset(log(age)), visits)
  expect_equal(coef(named), coef(quick(fit_zip, count ~ price + offset(log(age)), visits)))
})
