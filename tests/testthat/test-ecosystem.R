shops <- transform(sweets[1:200, ], old = factor(age > 45, labels = c("no", "yes")))
zip <- fit_zip(n_buy ~ price + old, shops, seed = 1)
mixture <- fit_zip(n_buy ~ price + old, shops, k = 2, seed = 1)
grid <- data.frame(price = 1, old = c("no", "yes"))

test_that("bayesplot plots the fit, its replicates and its diagnostics", {
  expect_draws(bayesplot::mcmc_trace(example_fit, regex_pars = "lambda"))
  expect_draws(bayesplot::mcmc_areas(predictive_draws(zip, ndraws = 100), pars = "y_rep[1]"))
  expect_draws(bayesplot::ppc_dens_overlay(shops$n_buy, posterior_predict(zip, ndraws = 8)))
  for (type in c("dens_overlay", "bars", "scatter_avg", "loo_pit_qq", "loo_intervals")) {
    expect_draws(quietly(bayesplot::pp_check(mixture, type)))
  }
  expect_draws(bayesplot::pp_check(zip, "stat_grouped", group = "old", binwidth = 0.1))
  expect_equal(unname(bayesplot::rhat(zip, "zi")), summary(zip, "zi")$rhat)
  expect_draws(bayesplot::mcmc_neff(bayesplot::neff_ratio(zip)))
  expect_draws(bayesplot::mcmc_nuts_energy(bayesplot::nuts_params(zip), binwidth = 1))
  expect_draws(bayesplot::mcmc_parcoord(zip, np = bayesplot::nuts_params(zip)))
  expect_equal(bayesplot::log_posterior(zip)$Value, as.data.frame(zip)$lp__)
})

test_that("loo compares and weights fits", {
  criteria <- list(zip = quietly(loo(zip)), mixture = quietly(loo(mixture)))
  expect_lt(loo::loo_compare(criteria)[2, "elpd_diff"], -20)
  expect_gt(loo::loo_model_weights(criteria)[["mixture"]], 0.9)
})

test_that("the tidiers describe the fit and its rows", {
  expect_equal(
    tidy(zip, conf.level = 0.5)$conf.high,
    unname(apply(as.matrix(zip)[, 1:4], 2, quantile, 0.75))
  )
  expect_equal(
    glance(mixture)[c("nobs", "k", "converged")],
    data.frame(nobs = 200, k = 2, converged = TRUE)
  )
  rows <- augment(mixture, shops)
  expect_equal(
    rows[c("id", ".class", ".fitted")],
    data.frame(id = shops$id, .class = membership(mixture)$class, .fitted = fitted(mixture))
  )
  expect_named(augment(mixture, newdata = grid), c("price", "old", ".fitted"))
})

test_that("emmeans works on the linear predictor and on the mean", {
  skip_if_not_installed("emmeans")
  skip_if_not_installed("coda")
  means <- function(fit, ...) emmeans::emmeans(fit, ~old, at = list(price = 1), ...)
  expect_equal(summary(pairs(means(zip)))$estimate, -median(as.matrix(zip)[, "b_oldyes"]))
  expect_equal(summary(means(mixture))$emmean, apply(posterior_epred(mixture, grid), 2, median))
  expect_equal(
    summary(means(mixture, component = 2))$emmean,
    apply(posterior_linpred(mixture, FALSE, grid, component = 2), 2, median)
  )
  exposed <- quick(fit_zip, n_buy ~ old + offset(log(price)), shops)
  expect_equal(
    summary(emmeans::emmeans(exposed, ~old, at = list(price = 2)))$emmean[1],
    median(as.matrix(exposed)[, 1]) + log(2)
  )
})

test_that("marginaleffects predicts and compares with the draws", {
  skip_if_not_installed("marginaleffects")
  skip_if_not_installed("collapse")
  expect_equal(
    marginaleffects::predictions(mixture, newdata = grid)$estimate,
    apply(posterior_epred(mixture, grid), 2, median)
  )
  average <- function(level) rowMeans(posterior_epred(mixture, transform(shops, old = level)))
  contrast <- marginaleffects::avg_comparisons(mixture, variables = "old")
  expect_equal(
    c(contrast$estimate, contrast$conf.low),
    unname(quantile(average("yes") - average("no"), c(0.5, 0.025)))
  )
  slopes <- marginaleffects::avg_slopes(zip, type = "link")
  expect_equal(
    slopes$estimate[slopes$term == "price"],
    median(as.matrix(zip)[, "b_price"]),
    tolerance = 1e-5
  )
})

test_that("tidybayes spreads and adds draws", {
  skip_if_not_installed("tidybayes")
  spread <- tidybayes::spread_draws(example_fit, lambda[k], weight[k])
  expect_equal(c(tapply(spread$lambda, spread$k, mean)), coef(example_fit)[1:2], ignore_attr = TRUE)
  expect_equal(tidybayes::add_epred_draws(grid, mixture)$.epred, c(posterior_epred(mixture, grid)))
  expect_equal(nrow(tidybayes::add_predicted_draws(grid, mixture, ndraws = 10)), 20)
  expect_equal(nrow(tidybayes::add_linpred_draws(grid, mixture, component = 1)), 8000)
})
