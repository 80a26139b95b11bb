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

test_that("levels with only zeros, or none, are named", {
  shops <- data.frame(
    shop = rep(c("north", "south", "east"), each = 20),
    y = c(rep(0, 20), rep(1:4, 5), rep(0:3, 5))
  )
  expect_message(
    fit <- fit_hurdle(y ~ 1 | shop, shops, seed = 1),
    "Only zeros in \"north\".*No zeros in \"south\""
  )
  expect_converged(fit)
})
