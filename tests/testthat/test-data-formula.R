test_that("bars are never a logical or", {
  expect_refusal(fit_mixture(n_buy ~ price | age, sweets), "mixing = ~z")
  expect_refusal(fit_zip(n_buy ~ price | age, sweets, zi = ~price), "once")
})

test_that("the dot leaves out the response, the weights and the group", {
  sweets$n <- 2
  fit <- quietly(fit_zip(n_buy ~ . - segment, sweets, weights = n, group = ~id, seed = 1))
  expect_named(coef(fit), c("b_Intercept", "b_age", "b_price", "zi"))
  expect_equal(nobs(fit), 2000)
})

test_that("an offset is one also under its package's name", {
  named <- quick(fit_zip, count ~ price + stats::offset(log(age)), visits)
  expect_equal(coef(named), coef(quick(fit_zip, count ~ price + offset(log(age)), visits)))
})

test_that("a left side that cannot be honoured is refused", {
  for (formula in c(yes | age ~ 1, (yes | trials(age)) ~ 1, cbind(yes | age, id) ~ 1)) {
    expect_refusal(fit_mixture(formula, visits, k = 1, family = "binomial"), "takes no bar")
  }
  either <- quick(fit_mixture, I(yes | age > 35) ~ 1, visits, k = 1, family = "binomial")
  expect_equal(residuals(either) + fitted(either), as.numeric(visits$yes | visits$age > 35))
  skip_if_not_installed("survival")
  visits$time <- survival::Surv(visits$age, visits$yes)
  for (formula in c(survival::Surv(age, yes) ~ 1, time ~ 1)) {
    expect_refusal(fit_mixture(formula, visits, family = "gaussian"), "censor")
  }
})

test_that("a response is no covariate, in any part", {
  expect_refusal(fit_zip(count ~ price + count, visits), "count is a response")
  expect_refusal(fit_zip(count ~ price | count, visits), "count is a response")
  expect_refusal(fit_mixture(cbind(count, age) ~ 1, visits, mixing = ~age), "age is a response")
})
