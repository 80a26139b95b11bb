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

test_that("marginaleffects gives pscl's effects on the mean, the counts and the zeros", {
  skip_if_not_installed("marginaleffects")
  fits <- zero_fits()
  rows <- exposures[1:100, ]
  effect <- function(fit, type, ...) {
    quietly(marginaleffects::avg_slopes(fit, rows, variables = "g", type = type, ...))$estimate
  }
  expect_ratio(effect(fits$zip, "response"), effect(fits$zeroinfl, "response"), 0.05)
  expect_ratio(effect(fits$zip, "count"), effect(fits$zeroinfl, "count"), 0.03)
  expect_ratio(effect(fits$zip, "zi"), effect(fits$zeroinfl, "zero"), 0.03)
  expect_equal(effect(fits$zip, "response", dpar = "zi"), effect(fits$zip, "zi"))
  expect_error(effect(fits$zip, "response", componnet = 1), "unknown argument")
  expect_error(effect(fits$zip, "response", vcov = "HC3"), "uncertainty")
  values <- marginaleffects::predictions(fits$hurdle, rows[1, ], type = "prob")
  expect_near(values$estimate, c(predict(fits$peer_hurdle, rows[1, ], "prob")), 0.005)
})

test_that("marginaleffects gives the slope of each of flexmix's components", {
  skip_if_not_installed("marginaleffects")
  lines <- two_lines()
  slope <- function(k) {
    quietly(marginaleffects::avg_slopes(lines$fit, component = k, ndraws = 500))$estimate
  }
  expect_near(c(slope(1), slope(2)), lines$peer[2, ], 0.01)
})

test_that("marginaleffects gives glm()'s effects with trials, and with frequencies", {
  skip_if_not_installed("marginaleffects")
  rows <- exposures[1:300, ]
  formula <- cbind(wins, n - wins) ~ g + x
  ours <- marginaleffects::avg_slopes(fit_mixture(formula, rows, 1, "binomial", seed = 1))
  peer <- marginaleffects::avg_slopes(glm(formula, binomial, rows), variables = c("g", "x"))
  expect_equal(ours$term, peer$term)
  expect_near(ours$estimate, peer$estimate, 0.15 * peer$std.error)

  rows$times <- ifelse(rows$g == "a", 1, 4)
  fit <- fit_mixture(count ~ g, rows, k = 1, weights = times, seed = 1)
  average <- function(...) marginaleffects::avg_predictions(fit, ...)$estimate
  averages <- c(average(), average(wts = TRUE), average(newdata = rows, wts = "times"))
  expect_ratio(averages, rep(weighted.mean(rows$count, rows$times), 3), 0.005)
})

test_that("marginaleffects uses each level's effects, and merges no sets of choices", {
  skip_if_not_installed("marginaleffects")
  fit <- quick(fit_mixture, count ~ price + (price | id), visits, k = 1, family = "gaussian")
  draws <- as.matrix(fit)
  slopes <- draws[, "b_price"] + rowMeans(draws[, sprintf("r_id[%d,price]", 1:20)])
  expect_equal(marginaleffects::avg_slopes(fit)$estimate, median(slopes), tolerance = 1e-6)
  trips <- withr::with_seed(1, choice_data(matrix(-1, 10, 2), 3))
  choices <- quick(fit_choice, chosen ~ price, trips, ~trip, group = ~id)
  expect_equal(marginaleffects::predictions(choices)$estimate, fitted(choices))
  expect_error(marginaleffects::avg_slopes(choices), "sways no choice")
})
