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
  expect_refusal(bayesplot::pp_check(fit, ndraws = 30), "The plot would hold .* Lower `ndraws`")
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
