test_that("slips in other arguments get our own errors", {
  expect_refusal(fit_mixture(n_buy ~ 1, sweets, group = customer), "group = ~column")
  expect_refusal(fit_mixture("n_buy ~ +", sweets), "Cannot read the formula")
  expect_refusal(simulate(example_fit, seed = "a"), "`seed` must be")
  expect_refusal(simulate_lda(seed = "a"), "`seed` must be")
  expect_refusal(as.matrix(example_fit, variable = "lambda[", regex = TRUE), "regular expression")
  expect_refusal(waic(quietly(update(example_fit, chains = 1, iter_sampling = 1))), "two draws")
})

test_that("wrong arguments are refused", {
  expect_refusal(fit_mixture(n_buy ~ 1, sweets, iter = 10), "unknown argument: `iter`")
  expect_refusal(fit_mixture(n_buy ~ 1, sweets, k = 2.5), "`k` must be one whole number")
  expect_refusal(fit_mixture(n_buy ~ 1, sweets, family = poisson("identity")), "log link")
  expect_refusal(fit_mixture(n_buy ~ 1, sweets, family = Gamma()), "not the inverse link")
  expect_refusal(fit_zip(n_buy ~ 1, sweets, family = "gamma"), "fit_hurdle")
  expect_refusal(fit_mixture(n_buy ~ 1, sweets[0, ]), "no rows")
})

test_that("a peer's name for an argument gets ours", {
  expect_refusal(fit_zip(n_buy ~ 1, sweets, ziformula = ~age), "`zi = ~z`")
  expect_refusal(fit_hurdle(n_buy ~ 1, sweets, dist = "negbin"), "Use `family`")
  expect_refusal(fit_mixture(n_buy ~ 1, sweets, concomitant = ~age), "`mixing = ~z`")
  expect_refusal(fit_zip(n_buy ~ 1, sweets, offset = log(price)), "in the formula")
  expect_refusal(update(example_fit, offset = log(price)), "in the formula")
  expect_refusal(predict(example_fit, se.fit = TRUE), "gives intervals")
})

test_that("no method ignores an argument that it does not know", {
  verbs <- c(
    "as.array", "as.data.frame", "as.matrix", "augment", "bayes_R2", "coef", "confint", "family",
    "fitted", "formula", "glance", "kfold", "log_lik", "logLik", "loo", "loo_pit", "nobs", "plot",
    "posterior_epred", "posterior_interval", "posterior_linpred", "posterior_predict", "predict",
    "predictive_draws", "predictive_interval", "residuals", "simulate", "summary", "tidy", "update",
    "vcov", "waic", "weights"
  )
  for (verb in verbs) {
    expect_refusal(match.fun(verb)(shop_zip, nonsense = 1), "nonsense")
    if (!verb %in% c("bayes_R2", "family", "loo_pit", "predictive_interval")) {
      expect_refusal(match.fun(verb)(example_topics, nonsense = 1), "nonsense|topic model")
    }
  }
  expect_refusal(posterior::as_draws_df(shop_zip, pars = "zi"), "Use `variable`")
  expect_refusal(bayesplot::pp_check(shop_zip, "bars", group = "old"), "takes no `group`")
  expect_refusal(plot(example_topics, "counts", top = 3), "takes no `top`")
  pairs <- quick(fit_mixture, faithful, family = "gaussian")
  expect_refusal(plot(pairs, covariate = "x"), "leave out")
  expect_refusal(update(example_topics, method = "vb", iter_warmup = 9), "takes no `iter_warmup`")
  expect_refusal(augment(shop_zip, shops, shop_grid), "not both")
  expect_refusal(fit_lda(table(visits$id, visits$item), visits, k = 2), "takes no `data`")
})
