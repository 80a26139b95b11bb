test_that("marginaleffects predicts and compares with the draws", {
  skip_if_not_installed("marginaleffects")
  skip_if_not_installed("collapse")
  expect_equal(
    marginaleffects::predictions(shop_mixture, newdata = shop_grid)$estimate,
    apply(posterior_epred(shop_mixture, shop_grid), 2, median)
  )
  average <- function(level) rowMeans(posterior_epred(shop_mixture, transform(shops, old = level)))
  contrast <- marginaleffects::avg_comparisons(shop_mixture, variables = "old")
  expect_equal(
    c(contrast$estimate, contrast$conf.low),
    unname(quantile(average("yes") - average("no"), c(0.5, 0.025)))
  )
  slopes <- marginaleffects::avg_slopes(shop_zip, type = "link")
  expect_equal(
    slopes$estimate[slopes$term == "price"],
    median(as.matrix(shop_zip)[, "b_price"]),
    tolerance = 1e-5
  )
})
