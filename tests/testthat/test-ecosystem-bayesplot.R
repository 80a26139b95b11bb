test_that("bayesplot plots the fit, its replicates and its diagnostics", {
  expect_draws(bayesplot::mcmc_trace(example_fit, regex_pars = "lambda"))
  expect_draws(bayesplot::mcmc_areas(predictive_draws(shop_zip, ndraws = 100), pars = "y_rep[1]"))
  expect_draws(bayesplot::ppc_dens_overlay(shops$n_buy, posterior_predict(shop_zip, ndraws = 8)))
  for (type in c("dens_overlay", "bars", "scatter_avg", "loo_pit_qq", "loo_intervals")) {
    expect_draws(quietly(bayesplot::pp_check(shop_mixture, type)))
  }
  expect_draws(bayesplot::pp_check(shop_zip, "stat_grouped", group = "old", binwidth = 0.1))
  expect_equal(unname(bayesplot::rhat(shop_zip, "zi")), summary(shop_zip, "zi")$rhat)
  expect_draws(bayesplot::mcmc_neff(bayesplot::neff_ratio(shop_zip)))
  expect_draws(bayesplot::mcmc_nuts_energy(bayesplot::nuts_params(shop_zip), binwidth = 1))
  expect_draws(bayesplot::mcmc_parcoord(shop_zip, np = bayesplot::nuts_params(shop_zip)))
  expect_equal(bayesplot::log_posterior(shop_zip)$Value, as.data.frame(shop_zip)$lp__)
})
