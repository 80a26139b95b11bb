test_that("tidybayes spreads and adds draws", {
  skip_if_not_installed("tidybayes")
  spread <- tidybayes::spread_draws(example_fit, lambda[k], weight[k])
  expect_equal(c(tapply(spread$lambda, spread$k, mean)), coef(example_fit)[1:2], ignore_attr = TRUE)
  expect_equal(
    tidybayes::add_epred_draws(shop_grid, shop_mixture)$.epred,
    c(posterior_epred(shop_mixture, shop_grid))
  )
  expect_equal(nrow(tidybayes::add_predicted_draws(shop_grid, shop_mixture, ndraws = 10)), 20)
  expect_equal(nrow(tidybayes::add_linpred_draws(shop_grid, shop_mixture, component = 1)), 8000)
})
