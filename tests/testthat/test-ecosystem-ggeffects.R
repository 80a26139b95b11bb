predicted <- function(fit, terms = "g", ...) {
  as.data.frame(quietly(ggeffects::predict_response(fit, terms, ...)))
}

test_that("ggeffects gives pscl's predictions of each type", {
  skip_if_not_installed("ggeffects")
  fits <- zero_fits()
  for (type in c("fixed", "zero_inflated", "zi_prob")) {
    at <- function(fit) predicted(fit, type = type, condition = c(weeks = 30))$predicted
    expect_ratio(at(fits$zip), at(fits$zeroinfl), 0.02)
  }
  expect_refusal(predicted(fits$zip, type = "simulate"), "`type` must be")
})

test_that("ggeffects gives glm()'s predictions and intervals, over each margin", {
  skip_if_not_installed("ggeffects")
  degree <- 2
  rows <- exposures[1:600, ]
  fit <- fit_mixture(cbind(wins, n - wins) ~ g + poly(x, degree), rows, 1, "binomial", seed = 1)
  peer <- glm(cbind(wins, n - wins) ~ g + poly(x, 2), binomial, rows)
  columns <- c("predicted", "conf.low", "conf.high")
  for (margin in c("mean_reference", "marginalmeans", "empirical")) {
    # By default, ggeffects would average glm()'s predictions on the scale of the link.
    type <- if (margin == "empirical") "response" else "fixed"
    at <- function(fit) unlist(predicted(fit, margin = margin, type = type)[columns])
    expect_near(at(fit), at(peer), 0.003)
  }
})

test_that("ggeffects gives each of flexmix's components, and new observations", {
  skip_if_not_installed("ggeffects")
  lines <- two_lines()
  second <- function(...) predicted(lines$fit, "x [0,2]", component = 2, ...)
  expected <- lines$peer[1, 2] + lines$peer[2, 2] * c(0, 2)
  expect_near(second()$predicted, expected, 0.03)
  set.seed(1)
  expect_near(second(interval = "prediction")$conf.high, expected + 1.96 * lines$peer[3, 2], 0.2)
})

test_that("one of several responses is predicted, whatever the others hold", {
  skip_if_not_installed("ggeffects")
  data <- transform(visits, yes = yes == 1)
  fit <- quick(fit_mixture, cbind(count, yes) ~ price, data, family = c("poisson", "binomial"))
  predicted <- ggeffects::predict_response(fit, "price [0.2, 0.8]", resp = "count")
  expect_equal(predicted$predicted, fitted(fit, data.frame(price = c(0.2, 0.8)), resp = "count"))
})

test_that("ggeffects uses the effects of the levels that it is asked about", {
  skip_if_not_installed("ggeffects")
  fit <- quick(fit_mixture, count ~ shop + (1 | item), visits, k = 1, family = "gaussian")
  draws <- as.matrix(fit)
  first <- function(...) quietly(ggeffects::predict_response(fit, ...))$predicted[1]
  expect_equal(first("shop [a]"), median(draws[, "b_Intercept"]))
  own <- draws[, "b_Intercept"] + draws[, "r_item[b,Intercept]"]
  expect_equal(first(c("shop [a]", "item [b]"), type = "random"), median(own))
})
