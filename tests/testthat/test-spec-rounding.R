test_that("the rounding is judged from where most tied rows lie", {
  set.seed(1)
  gap <- function(y) rounding_gap(y, 1)
  answers <- pmin(pmax(round(rnorm(400, 4, 1.1)), 1), 7)
  expect_equal(gap(replace(answers, 1, 4.02)), 1)
  expect_near(gap(replace(answers, 1:60, 4.02)), 1, 0.03)
  expect_equal(gap(rep(1:5, c(300, 40, 20, 40, 300))), 1)
  heights <- rnorm(2000, 170, 8)
  heaped <- function(share, digits) {
    ifelse(runif(2000) < share, round(heights / 5) * 5, round(heights, digits))
  }
  for (y in list(heaped(0.95, 1), heaped(0.3, 0), heaped(0.2, 1), heaped(0.6, 8))) {
    expect_equal(gap(y), 5)
  }
  expect_equal(gap(round(heights)), 1)
  expect_null(gap(heights))
})

test_that("narrow clusters on round numbers are not taken for heaps", {
  set.seed(1)
  for (width in c(0.4, 0.7, 1, 2)) {
    expect_equal(rounding_gap(round(rnorm(3000, c(10, 20, 30), width)), 1), 1)
  }
})

test_that("the logs of rounded values are not taken for heaps on a wide grid", {
  diamonds <- ggplot2::diamonds
  for (y in list(log(diamonds$carat), log(diamonds$price), diamonds$carat, diamonds$depth)) {
    expect_lt(rounding_gap(y, 1), sd(y) / 8)
  }
})

test_that("no component collapses on a scale with an imputed answer, or on heaps", {
  set.seed(1)
  y <- pmin(pmax(round(rnorm(400, 4, 1.1)), 1), 7)
  fit <- quietly(fit_mixture(replace(y, 1, mean(y)), family = "gaussian", seed = 1))
  expect_gt(min(as.matrix(fit, variable = "sigma")), 0.28)
  y <- rnorm(400, 170, 6)
  y <- c(round(y[1:380] / 5) * 5, round(y[381:400], 1))
  expect_gt(min(as.matrix(quietly(fit_mixture(y, family = "gaussian")), variable = "sigma")), 1.44)
})
