test_that("emmeans works on the linear predictor and on the mean", {
  skip_if_not_installed("emmeans")
  skip_if_not_installed("coda")
  means <- function(fit, ...) emmeans::emmeans(fit, ~old, at = list(price = 1), ...)
  expect_equal(summary(pairs(means(shop_zip)))$estimate, -median(as.matrix(shop_zip)[, "b_oldyes"]))
  expect_equal(
    summary(means(shop_mixture))$emmean,
    apply(posterior_epred(shop_mixture, shop_grid), 2, median)
  )
  expect_equal(
    summary(means(shop_mixture, component = 2))$emmean,
    apply(posterior_linpred(shop_mixture, FALSE, shop_grid, component = 2), 2, median)
  )
  exposed <- quick(fit_zip, n_buy ~ old + offset(log(price)), shops)
  expect_equal(
    summary(emmeans::emmeans(exposed, ~old, at = list(price = 2)))$emmean[1],
    median(as.matrix(exposed)[, 1]) + log(2)
  )
})

test_that("emmeans replays a polynomial with the fitted data's constants", {
  skip_if_not_installed("emmeans")
  skip_if_not_installed("coda")
  fit <- quick(fit_zip, n_buy ~ poly(price, 2) + old, shops)
  expect_equal(
    summary(emmeans::emmeans(fit, ~old, at = list(price = 1)))$emmean,
    apply(posterior_linpred(fit, newdata = shop_grid), 2, median)
  )
})
