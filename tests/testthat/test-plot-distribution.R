bars_of <- function(plot) plot$layers[[1]]$data

test_that("the zeros' bar is as wide as the others, and a thin tail is cut with a remark", {
  doctor <- public_data("NMES1988", "AER")$visits
  fit <- with_values(quick(fit_zip, doctor, family = "negbin", k = 1), list(zi = 0.03))
  plot <- plot(fit)
  bars <- bars_of(plot)
  counts <- seq_len(nrow(bars)) - 1
  expect_equal(bars$right - bars$left, rep(1, nrow(bars)))
  expect_equal(bars$y, vapply(counts, function(y) mean(doctor == y), 0))
  expect_lt(max(counts), 60)
  expect_match(plot$labels$caption, "0.5% of the rows, with .* up to 89")
  draws <- as.data.frame(fit)
  mass <- function(y) with(draws, mean(zi * (y == 0) + (1 - zi) * dnbinom(y, shape, mu = mu)))
  expect_equal(plot$data$y[plot$data$class == "total"], vapply(counts, mass, 0))
})

test_that("wide bins of counts leave the zeros a bar of their own", {
  spent <- c(rep(0, 50), 1:450)
  plot <- plot(quick(fit_hurdle, spent, family = "negbin", k = 1))
  bars <- bars_of(plot)
  expect_equal(bars$right - bars$left, rep(9, 51))
  expect_equal(bars$y, c(50, rep(9, 50)) / 500)
  expect_match(plot$labels$caption, "only the zeros")
})

test_that("a binomial is drawn as a rate, whether or not the trials differ", {
  offers <- data.frame(trials = c(10, 20), taken = rep(c(1, 2, 7, 14), 10))
  formula <- cbind(taken, trials - taken) ~ 1
  plot <- plot(quick(fit_mixture, formula, offers, family = "binomial"))
  bars <- bars_of(plot)
  held <- bars[bars$y > 0, ]
  expect_equal(held$y, c(0.5, 0.5))
  expect_near((held$left + held$right) / 2, c(0.1, 0.7), 0.026)
  expect_equal(plot$labels$x, "taken / trials")

  fit <- quick(fit_mixture, formula, offers[offers$trials == 10, ], family = "binomial", k = 1)
  curve <- plot(fit)$data
  mass <- function(rate) mean(dbinom(round(10 * rate), 10, as.data.frame(fit)$prob))
  expect_equal(curve$x, 0:7 / 10)
  expect_equal(curve$y, vapply(curve$x, mass, 0))
})
