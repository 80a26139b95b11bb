test_that("the LOO plots leave out the rows that lack the answer", {
  visits$yes[3] <- NA
  fit <- quick(fit_mixture, cbind(yes, shop, item) ~ 1, visits, family = "categorical")
  plot <- quietly(bayesplot::pp_check(fit, "loo_intervals", resp = "yes"))
  expect_equal(plot$data$y_obs, visits$yes[-3])
})

test_that("a plot that needs x asks for it", {
  expect_refusal(bayesplot::pp_check(example_fit, "error_scatter_avg_vs_x"), "`x` must have")
})

test_that("a plot of too many replicated values is refused, and says what to lower", {
  fit <- quick(fit_mixture, rep(0:9, 1e5), k = 1)
  expect_refusal(
    bayesplot::pp_check(fit, ndraws = 30, max_rows = Inf),
    "The plot would hold .* Lower `ndraws`"
  )
})

test_that("a rootogram ends near the data, however far a replicate strays", {
  doctor <- public_data("NMES1988", "AER")$visits
  fit <- with_values(quick(fit_mixture, doctor, family = "negbin", k = 1), list(shape = 0.5))
  set.seed(1)
  expect_gt(max(posterior_predict(fit)), 1.2 * max(doctor))
  set.seed(1)
  panel <- ggplot2::ggplot_build(bayesplot::pp_check(fit, "rootogram"))$layout$panel_params[[1]]
  expect_near(panel$x.range[2], 1.1 * max(doctor), 0.1 * max(doctor))
})

test_that("a sample of many observations stays in line with its replicates and groups", {
  rows <- data.frame(big = rep(0:1, each = 500), y = rep(c(1, 2, 99, 101), each = 250))
  fit <- quick(fit_mixture, y ~ big, rows, k = 1)
  plot <- bayesplot::pp_check(fit, "intervals", x = "big", max_rows = 60)
  expect_equal(plot$labels$caption, "A random sample of 60 of the 1,000 observations.")
  expect_equal(plot$data$y_obs > 50, plot$data$x == 1)
  expect_equal(plot$data$m > 50, plot$data$x == 1)
  expect_equal(nrow(bayesplot::pp_check(example_topics, "intervals", max_rows = 9)$data), 9)
  expect_draws(quietly(bayesplot::pp_check(fit, "loo_intervals", max_rows = 60)))
  expect_refusal(bayesplot::pp_check(fit, max_rows = 0), "`max_rows` must be")
})

test_that("sampled alternatives are replicated within their whole sets", {
  withr::local_seed(1)
  rows <- data.frame(trip = rep(1:500, each = 4), x = rnorm(2000), chosen = c(1, 0, 0, 0))
  fit <- quick(fit_choice, chosen ~ x, rows, set = ~trip)
  plot <- bayesplot::pp_check(fit, "stat", max_rows = 100, binwidth = 0.05)
  expect_near(mean(plot$data$value), 0.25, 0.03)
})
