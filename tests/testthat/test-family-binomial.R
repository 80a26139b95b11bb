test_that("too few trials to tell components apart are refused", {
  data <- data.frame(s = c(0, 1, 1, 0, 1, 1), n = 3, id = c(1, 1, 1, 2, 2, 2))
  expect_refusal(fit_mixture(s ~ 1, data, family = binomial), "at most 1 trial per unit")
  expect_refusal(fit_zip(s ~ 1, data, family = "binomial"), "needs 2 trials")
  expect_refusal(fit_zip(cbind(s, n - s) ~ 1, data, k = 2, family = "binomial"), "needs 4 trials")
  expect_s3_class(quick(fit_mixture, cbind(s, n - s) ~ 1, data, family = "binomial"), "mazeru_fit")
  expect_s3_class(quick(fit_mixture, s ~ 1, data, family = "binomial", group = ~id), "mazeru_fit")
})

test_that("new data needs only the trials, and no trials give a certain zero", {
  data <- data.frame(s = c(0, 2, 3, 0, 5), n = c(0, 4, 6, 3, 5))
  data$f <- data$n - data$s
  fit <- quick(fit_hurdle, cbind(s, n - s) ~ 1, data, family = "binomial")
  expect_equal(fitted(fit, data["n"]), fitted(fit))
  expect_equal(c(log_lik(fit)[, 1], posterior_predict(fit)[, 1], fitted(fit)[1]), numeric(201))
  expect_refusal(
    fitted(quick(fit_zip, cbind(s, f) ~ 1, data, family = "binomial"), data["n"]),
    "number of trials"
  )
  expect_refusal(fit_mixture(cbind(s, 2 - s) ~ 1, data, family = "binomial"), "row 3 is -1")
})
