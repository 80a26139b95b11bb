test_that("every verb works on every family, zero part and k", {
  for (model in model_grid(k = 1:3)) {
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
    expect_equal(fitted(fit), colMeans(posterior_epred(fit)))
    expect_equal(predict(fit)$lower, unname(apply(posterior_epred(fit), 2, quantile, 0.05)))
    expect_equal(residuals(fit), data$y - fitted(fit))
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

test_that("membership is the posterior mean of the class probabilities", {
  x <- as.data.frame(example_fit)
  heavy <- x$`weight[2]` * dpois(5, x$`lambda[2]`)
  expected <- mean(heavy / (heavy + x$`weight[1]` * dpois(5, x$`lambda[1]`)))
  expect_equal(
    membership(example_fit, data.frame(n_buy = 5)),
    data.frame(p_1 = 1 - expected, p_2 = expected, class = 1L + (expected > 0.5))
  )
})

test_that("draws come in every form, and in one order", {
  expect_equal(as.matrix(example_fit)[1001, ], as.array(example_fit)[1, 2, ])
  expect_named(
    as.data.frame(example_fit, variable = c("weight", "lambda[2]")),
    c("weight[1]", "weight[2]", "lambda[2]")
  )
  expect_equal(posterior::as_draws_df(example_fit)$lp__, as.data.frame(example_fit)$lp__)
  expect_equal(
    posterior::variables(posterior::as_draws_rvars(example_fit, variable = "lambda")),
    "lambda"
  )
  replicates <- predictive_draws(example_fit, ndraws = 10)
  expect_s3_class(replicates, "draws_df")
  expect_equal(posterior::variables(replicates), sprintf("y_rep[%d]", 1:1000))
  expect_refusal(posterior_linpred(example_fit), "component")
  expect_refusal(posterior_predict(example_fit, ndraws = 5000), "from 1 to 4,000")
})

test_that("update() refits from what the fit kept", {
  fit <- local({
    rate <- 0.5
    data <- sweets
    quick(fit_zip, n_buy ~ price, data, prior = zi ~ beta(1, rate))
  })
  refit <- quietly(update(fit, . ~ . - price | price, k = 2))
  expect_named(
    coef(refit),
    c("lambda[1]", "lambda[2]", "weight[1]", "weight[2]", "b_zi_Intercept", "b_zi_price")
  )
  expect_true(
    "beta(1, 0.5)" %in% prior_summary(quietly(update(fit, prior = b ~ normal(0, 1))))$prior
  )
  expect_equal(nobs(quietly(update(fit, subset = price > 1))), sum(sweets$price > 1))
  expect_equal(nobs(quietly(update(fit, . ~ . + age, data = sweets[1:99, ]))), 99)
  expect_refusal(update(fit, . ~ . + age), "Cannot find the column age")
})

test_that("log_sum_exp() neither underflows nor overflows", {
  expect_equal(log_sum_exp(c(-800, -800)), -800 + log(2))
  expect_equal(log_sum_exp(c(800, 801)), 801 + log1p(exp(-1)))
  expect_equal(
    c(log_sum_exp(numeric()), log_sum_exp(-Inf), log_sum_exp(c(1, Inf)), log_sum_exp(c(1, NA))),
    c(-Inf, -Inf, Inf, NA)
  )
})
