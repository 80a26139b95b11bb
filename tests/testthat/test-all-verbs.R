# Each parameter, each component and each value's probability, against the model in plain R.
expect_parts <- function(fit, model, new) {
  law <- laws[[model$family]]
  values <- as.matrix(fit)[7, ]
  at <- row_parameters(model, values, new)
  part <- function(...) c(posterior_epred(fit, new, draw_ids = 7, ...))
  each <- function(...) sapply(seq_len(model$k), function(k) part(component = k, ...))
  expect_equal(each(dpar = "mu"), at$m)
  if (!is.null(law$dispersion)) {
    expect_equal(each(dpar = law$dispersion), at$s)
  }
  if (model$k > 1) {
    expect_equal(each(dpar = "weight"), at$weight)
  }
  expect_equal(lapply(gate_names[[model$zeros]], function(gate) part(dpar = gate)), at$gates)
  expect_equal(rowSums(each() * at$weight), part())
  if (!is.null(law$p)) {
    density <- function(y) exp(reference_log_lik(model, values, replace(new, "y", y)))
    counts <- c(0:3, 13)
    expect_equal(
      as.matrix(predict(fit, new, "prob", draw_ids = 7, at = counts)),
      sapply(counts, density),
      ignore_attr = TRUE
    )
  }
}

test_that("every verb works on every family, zero part and k", {
  for (model in c(model_grid(), model_grid(k = 3, c("poisson", "gaussian", "beta")))) {
    set.seed(1)
    data <- simulate_rows(model, fixed_priors(model)$draw(), 40)
    fit <- quietly(fit_test_model(
      model,
      data,
      chains = 2,
      iter_sampling = 50,
      steps_per_draw = 1,
      seed = 1
    ))
    new <- data[c(9, 2, 2), ]
    expect_match(printed(fit), "40 observations")
    expect_equal(
      posterior_epred(fit, new, draw_ids = c(5, 1)),
      posterior_epred(fit)[c(5, 1), c(9, 2, 2)]
    )
    expect_equal(log_lik(fit, new), log_lik(fit)[, c(9, 2, 2)])
    expect_equal(fitted(fit), apply(posterior_epred(fit), 2, median))
    expect_equal(predict(fit)$lower, unname(apply(posterior_epred(fit), 2, quantile, 0.05)))
    expect_equal(residuals(fit), data$y - fitted(fit))
    expect_parts(fit, model, new)
    classes <- membership(fit, new)
    expect_equal(rowSums(classes[names(classes) != "class"]), rep(1, 3), ignore_attr = TRUE)
    expect_equal(
      dim(posterior_linpred(fit, newdata = new, ndraws = 4, component = model$k)),
      c(4, 3)
    )
    expect_equal(dim(simulate(fit, 2)), c(40, 2))
    numbers <- quietly(c(
      posterior_predict(fit, conditional = TRUE),
      unlist(predict(fit, new, "prediction")),
      residuals(fit, "quantile"),
      loo(fit)$estimates,
      waic(fit)$estimates,
      log_evidence(fit),
      unlist(augment(fit)),
      loo_pit(fit),
      bayes_R2(fit),
      glance(fit)$nobs,
      class_profiles(fit)$upper,
      tidy(fit, 0.5)$conf.low
    ))
    expect_true(all(is.finite(numbers)))
    if (model$k == 2) {
      expect_draws(plot(fit))
    }
    if (model$k == 2 && model$family %in% c("negbin", "beta")) {
      expect_draws(plot_model(fit, hidden = model$covariates))
    }
  }
})
