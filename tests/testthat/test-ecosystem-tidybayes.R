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

test_that("tidybayes spreads random effects by level, and passes `re_formula` on", {
  skip_if_not_installed("tidybayes")
  fit <- quick(fit_mixture, count ~ (1 | item), visits, k = 1)
  draws <- as.matrix(fit)
  spread <- tidybayes::spread_draws(fit, r_item[item, term])
  expect_equal(spread$r_item[spread$item == "c"], unname(draws[, "r_item[c,Intercept]"]))
  typical <- tidybayes::add_epred_draws(visits[1, ], fit, re_formula = NA)
  expect_equal(typical$.epred, unname(exp(draws[, "b_Intercept"])))
})
