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
  expect_draws(bayesplot::mcmc_parcoord(shop_zip, np = bayesplot::nuts_params(shop_zip)))
  expect_equal(bayesplot::log_posterior(shop_zip)$Value, as.data.frame(shop_zip)$lp__)
})

test_that("nuts_params() describes each draw afresh, whichever moves led to it", {
  gibbs <- fit_mixture(iris[1:4], k = 2, family = "gaussian", seed = 1)
  for (fit in list(shop_zip, gibbs)) {
    nuts <- bayesplot::nuts_params(fit)
    height <- bayesplot::log_posterior(fit)
    kinetic <- nuts$Value[nuts$Parameter == "energy__"] + height$Value
    expect_equal(anyDuplicated(kinetic), 0)
    expect_equal(mean(kinetic), nrow(fit$coordinates) / 2, tolerance = 0.03)
    expect_lte(sum(nuts$Value[nuts$Parameter == "n_leapfrog__"] > 0), sum(fit$sampling$moves$steps))
    expect_draws(bayesplot::mcmc_nuts_energy(nuts, binwidth = 1))
    withr::with_pdf(NULL, for (plot in c("acceptance", "divergence", "stepsize", "treedepth")) {
      plotter <- getExportedValue("bayesplot", paste0("mcmc_nuts_", plot))
      expect_s3_class(quietly(plotter(nuts, height)), "bayesplot_grid")
    })
  }
})

test_that("`pars` finds the draws that are made when they are named", {
  fit <- quick(fit_zip, n_buy ~ 1, sweets, k = 2, mixing = "individual", zi = "individual")
  pars <- c("weight[1,2]", "lambda[2]", "zi[1000]")
  shown <- bayesplot::mcmc_intervals(fit, pars = pars, regex_pars = "lp__")$data
  expect_equal(as.character(shown$parameter), c(pars, "lp__"))
  expect_equal(shown$m[1:3], vapply(pars, function(v) summary(fit, v)$median, 0, USE.NAMES = FALSE))
  expect_draws(bayesplot::mcmc_trace(fit, pars = "weight[1,2]"))
  expect_draws(bayesplot::mcmc_scatter(fit, pars = pars[1:2]))
  expect_refusal(bayesplot::mcmc_hist(fit, pars = "weight[1001,2]"), "no variable")
  # The user's own `pars` is none of bayesplot's.
  expect_identical(as.array(fit), fit$draws)
})

test_that("a topic model makes only the draws that `pars` names", {
  pars <- c("theta[3,2]", "phi[1,20]")
  both <- bayesplot::mcmc_intervals_data(example_topics, pars = pars[1], regex_pars = "phi.1,20")
  expect_equal(both$m, summary(example_topics, pars)$median)
  data <- simulate_lda(seed = 1)$data
  wide <- quietly(
    fit_lda(item ~ customer, data, 6, 1:25000, method = "vb", iter_sampling = 1000, seed = 1)
  )
  expect_refusal(as.array(wide), "Choose some")
  one <- bayesplot::mcmc_intervals_data(wide, pars = pars[1])
  expect_equal(one$m, summary(wide, pars[1])$median)
})
