panel <- withr::with_seed(1, panel_data(12, 5))

test_that("a funnel has the posterior and the evidence that quadrature gives", {
  data <- public_data("Dyestuff2", "lme4")
  prior <- c(b_Intercept ~ normal(0, 10), sd ~ exponential(0.5), sigma ~ lognormal(1, 1))
  fit <- fit_mixture(Yield ~ (1 | Batch), data, 1, "gaussian", prior = prior, seed = 1)
  grid <- expand.grid(b = seq(-3, 14, 0.25), sd = seq(0.05, 12, 0.1), sigma = seq(2, 8, 0.1))
  means <- tapply(data$Yield, data$Batch, mean)
  within <- sum((data$Yield - means[data$Batch])^2)
  exact <- with(grid, {
    of_means <- rowSums(sapply(means, dnorm, b, sqrt(sd^2 + sigma^2 / 5), log = TRUE))
    of_rest <- -12 * log(2 * pi * sigma^2) - within / (2 * sigma^2) - 3 * log(5)
    priors <- dnorm(b, 0, 10, TRUE) + dexp(sd, 0.5, TRUE) + dlnorm(sigma, 1, 1, TRUE)
    quadrature(of_means + of_rest + priors, 0.25 * 0.1 * 0.1)
  })
  expect_converged(fit)
  expect_mean(fit, "sd_Batch__Intercept", exact$mean(grid$sd))
  expect_mean(fit, "b_Intercept", exact$mean(grid$b))
  shrunk <- with(grid, (means[["F"]] - b) * sd^2 / (sd^2 + sigma^2 / 5))
  expect_mean(fit, "r_Batch[F,Intercept]", exact$mean(shrunk))
  expect_evidence(fit, exact$log_integral, 0.01)
})

test_that("the highest likelihood is lme4's, where it can be had", {
  skip_if_not_installed("lme4")
  formula <- Reaction ~ Days + (Days | Subject)
  fit <- fit_mixture(formula, lme4::sleepstudy, 1, "gaussian", seed = 1)
  peer <- logLik(lme4::lmer(formula, lme4::sleepstudy, REML = FALSE))
  expect_near(logLik(fit), c(peer), 0.15)
  expect_equal(attr(logLik(fit), "df"), attr(peer, "df"))

  crossed <- quick(fit_mixture, count ~ (1 | id) + (1 | week), panel, k = 1)
  expect_refusal(log_evidence(crossed), "cannot be integrated out.*loo")
  expect_true(is.na(glance(crossed)$AIC))
  expect_match(printed(choose_k(crossed, 1:2)), "LOO decides.*Use k = 1")
})

test_that("the reported effects make the predictions, in every part", {
  fit <- quick(
    fit_zip,
    count ~ x + (x | id) + (1 | shop:week) | (1 | shop),
    panel,
    k = 2,
    family = "negbin",
    shared = ~ (0 + x || week),
    dispersion = ~ (1 | shop),
    mixing = ~ (1 | id)
  )
  draw <- as.matrix(fit)[7, ]
  at <- function(format, ...) unname(draw[sprintf(format, ...)])
  part <- function(...) c(posterior_linpred(fit, draw_ids = 7, ...))
  with(panel, {
    slope <- at("b_x[2]") + at("r_id[%d,x,2]", id) + at("r_week[%d,x]", week)
    levels <- at("r_id[%d,Intercept,2]", id) + at("r_shop:week[%s_%d,Intercept,2]", shop, week)
    expect_equal(part(component = 2), at("b_Intercept[2]") + levels + slope * x)
    expect_equal(part(dpar = "zi"), at("b_zi_Intercept") + at("r_shop__zi[%s,Intercept]", shop))
    shape <- at("b_shape_Intercept[1]") + at("r_shop__shape[%s,Intercept,1]", shop)
    expect_equal(part(dpar = "shape", component = 1), shape)
    odds <- at("b_mixing_Intercept[2]") + at("r_id__mixing[%d,Intercept,2]", id)
    expect_equal(part(dpar = "weight", component = 2, transform = TRUE), plogis(odds))
    expect_equal(part(component = 2, re_formula = NA), at("b_Intercept[2]") + at("b_x[2]") * x)
    expect_equal(
      part(component = 2, re_formula = ~ (0 + x | week)),
      at("b_Intercept[2]") + (at("b_x[2]") + at("r_week[%d,x]", week)) * x
    )
  })
  expect_refusal(predict(fit, re_formula = ~ (1 | week)), "no term of the model")
})

test_that("under the prior alone, the effects have the deviations that are reported", {
  fit <- fit_mixture(count ~ x + (x | id), panel, mixing = ~ (1 | id), prior_only = TRUE, seed = 1)
  draws <- as.matrix(fit)
  scaled <- cbind(
    draws[, "r_id[3,Intercept,1]"] / draws[, "sd_id__Intercept[1]"],
    draws[, "r_id[3,x,1]"] / draws[, "sd_id__x[1]"],
    draws[, "r_id__mixing[3,Intercept,2]"] / draws[, "sd_id__mixing_Intercept"]
  )
  expect_near(apply(scaled, 2, sd), 1, 0.08)
  expect_near(mean(scaled[, 1] * scaled[, 2] - draws[, "cor_id__Intercept__x[1]"]), 0, 0.12)
})

test_that("a new level is an error, or is drawn once for all its rows", {
  fit <- fit_mixture(amount ~ x + (1 | id), panel, 1, "gaussian", seed = 1)
  new <- data.frame(x = 0, id = c("99", "99", "100", "3", NA))
  expect_refusal(predict(fit, new), "id has levels .* not seen.*99.*allow_new_levels")
  expect_refusal(predict(fit, new["x"]), "needs the column id")
  draws <- as.matrix(fit)
  effects <- posterior_epred(fit, new, allow_new_levels = TRUE) - draws[, "b_Intercept"]
  expect_equal(effects[, 1], effects[, 2])
  expect_near(cor(effects[, 1], effects[, 3]), 0, 0.08)
  expect_near(sd(effects[, 1] / draws[, "sd_id__Intercept"]), 1, 0.05)
  expect_equal(effects[, 4], draws[, "r_id[3,Intercept]"])
  expect_true(all(is.na(effects[, 5])))
  apart <- posterior_epred(fit, new["x"], allow_new_levels = TRUE) - draws[, "b_Intercept"]
  expect_near(cor(apart[, 1], apart[, 2]), 0, 0.08)
})

# Effects less their conditional mean, over their conditional deviation, for one level's rows.
standardised_effect <- function(effect, draws, rows) {
  precision <- nrow(rows) / draws[, "sigma"]^2 + 1 / draws[, "sd_id__Intercept"]^2
  residual <- sum(rows$amount) - nrow(rows) * draws[, "b_Intercept"] - sum(rows$x) * draws[, "b_x"]
  (effect - residual / draws[, "sigma"]^2 / precision) * sqrt(precision)
}

expect_standard <- function(z) expect_near(c(mean(z), sd(z)), 0:1, 0.09)

test_that("a history tells a customer's effects, and is all that is used of them", {
  fit <- fit_mixture(amount ~ x + (1 | id), panel, 1, "gaussian", seed = 1)
  past <- data.frame(id = c(50, 3, 50, 60), x = c(1, 2, 3, 1), amount = c(4, -5, 3, 0))
  draws <- as.matrix(fit)
  effects <- posterior_epred(fit, data.frame(id = c(70, 3, 50), x = 0), history = past)
  for (i in 1:3) {
    rows <- past[past$id == c(70, 3, 50)[i], ]
    expect_standard(standardised_effect(effects[, i] - draws[, "b_Intercept"], draws, rows))
  }
})

test_that("the effects of many levels are not stored, and are right when they are asked for", {
  data <- withr::with_seed(1, panel_data(2600, 2))
  fit <- fit_mixture(amount ~ x + (1 | id), data, 1, "gaussian", seed = 1)
  expect_converged(fit)
  expect_lt(object.size(fit), 3e6)
  draws <- as.matrix(fit)
  expect_false(any(startsWith(colnames(draws), "r_")))
  asked <- as.matrix(fit, variable = c("r_id[2000,Intercept]", "r_id[7,Intercept]"))
  expect_standard(standardised_effect(asked[, 1], draws, data[data$id == 2000, ]))
  predicted <- posterior_epred(fit, data.frame(id = 7, x = 0)) - draws[, "b_Intercept"]
  expect_standard(standardised_effect(predicted, draws, data[data$id == 7, ]))
  # A row that is held out must not tell its own effect.
  folds <- quietly(kfold(update(fit, iter_sampling = 200), folds = data$id %% 2))
  spread <- sqrt(coef(fit)[["sigma"]]^2 + coef(fit)[["sd_id__Intercept"]]^2)
  expect_near(mean(folds$pointwise[, 1]), -log(spread * sqrt(2 * pi * exp(1))), 0.02)
})

test_that("a growth mixture integrates a customer's effects out, and predicts with them", {
  data <- withr::with_seed(1, panel_data(40, 4))
  data$amount <- data$amount + 2 * data$x * (data$id > 25)
  fit <- fit_mixture(amount ~ x + (1 | id), data, 2, "gaussian", group = ~id, seed = 1)
  expect_converged(fit)
  draws <- as.matrix(fit)
  terms <- function(rows) {
    sapply(1:2, function(k) {
      stems <- c("weight", "b_Intercept", "b_x", "sd_id__Intercept", "sigma")
      apply(draws[, sprintf("%s[%d]", stems, k)], 1, function(p) {
        p[1] * exp(intercept_log_lik(rows$amount, p[2] + p[3] * rows$x, p[4], p[5]))
      })
    })
  }
  expect_near(log_lik(fit)[, 30], log(rowSums(terms(data[data$id == 30, ]))), 0.02)
  doubtful <- data.frame(id = 99, x = c(0, 0.5), amount = c(0.5, 0.8))
  exact <- mean(proportions(terms(doubtful), 1)[, 2])
  expect_near(membership(fit, doubtful)$p_2, exact, 0.01)
  expect_near(log_lik(fit, doubtful), log(rowSums(terms(doubtful))), 0.02)
  sure <- which.max(membership(fit)$p_2)
  own <- draws[, c("b_Intercept[2]", "b_x[2]", sprintf("r_id[%d,Intercept]", sure))] %*% c(1, 3, 1)
  expect_near(posterior_epred(fit, data.frame(id = sure, x = 3)), own, 1e-3)
  expect_equal(quietly(loo(fit))$estimates, quietly(loo(log_lik(fit)))$estimates, tolerance = 1e-3)
})

test_that("loo is reliable where each row has an effect of its own", {
  data <- withr::with_seed(1, panel_data(60, 1, sd = 1.2))
  fit <- fit_mixture(count ~ (1 | id), data, k = 1, seed = 1)
  draws <- as.matrix(fit)
  z <- seq(-6, 6, 0.1)
  rates <- exp(draws[, "b_Intercept"] + outer(draws[, "sd_id__Intercept"], z))
  marginal <- sapply(data$count, function(y) log(dpois(y, rates) %*% (0.1 * dnorm(z))))
  result <- expect_no_warning(loo(fit))
  expect_near(result$pointwise[, "elpd_loo"], -log(colMeans(exp(-marginal))), 0.1)
})

test_that("the default priors follow a covariate's origin and the response's units", {
  fit <- function(data) fit_mixture(amount ~ x + (x | id), data, 1, "gaussian", seed = 1)
  moved <- fit(transform(panel, x = 2000 + x / 10, amount = 1000 * amount))
  expect_near(fitted(moved) / 1000, fitted(fit(panel)), 0.06)
})

test_that("convergence is judged on the effects too", {
  fit <- fit_mixture(count ~ (1 | id), panel, k = 1, seed = 1)
  expect_converged(fit)
  worst <- summary(fit, variable = "r_id")
  expect_equal(glance(fit)$min_ess_bulk, min(worst$ess_bulk, summary(fit)$ess_bulk[-3]))
  expect_no_match(printed(fit), "r_id")
})

test_that("a level of tied values cannot have a dispersion of its own", {
  tied <- transform(panel, amount = replace(amount, id == 4, 2))
  expect_refusal(
    fit_mixture(amount ~ (1 | id), tied, 1, "gaussian", dispersion = ~ (1 | id)),
    "amount does not vary where id is .4."
  )
})

test_that("choose_k() counts the classes of a growth mixture", {
  data <- withr::with_seed(2, panel_data(60, 4))
  best <- function(data) {
    fit <- quietly(fit_mixture(amount ~ x + (1 | id), data, 1, "gaussian", group = ~id, seed = 1))
    which.max(choose_k(fit, 1:2)$probability)
  }
  expect_equal(best(data), 1)
  expect_equal(best(transform(data, amount = amount + 2 * x * (id > 40))), 2)
  # With one class, effects on the shares have nothing to act on.
  lone <- quick(fit_mixture, count ~ 1, panel, k = 1, mixing = ~ (1 | id))
  expect_equal(fitted(lone), rep(summary(lone)$median[1], 60))
})

test_that("a customer's own effects count in R-squared, and not once they are left out", {
  data <- withr::with_seed(1, panel_data(30, 4, sd = 3))
  fit <- fit_mixture(amount ~ (1 | id), data, 1, "gaussian", group = ~id, seed = 1)
  draws <- as.matrix(fit)
  spread <- sqrt(draws[, "sigma"]^2 + draws[, "sd_id__Intercept"]^2)
  marginal <- sapply(data$amount, function(y) mean(pnorm(y, draws[, "b_Intercept"], spread)))
  expect_near(quietly(loo_pit(fit)), marginal, 0.06)
  growth <- quietly(update(fit, k = 2, iter_sampling = 200))
  expect_near(median(bayes_R2(growth)), median(bayes_R2(fit)), 0.03)
})

test_that("a group that changes no estimate says so", {
  expect_message(fit_mixture(count ~ x, panel, k = 1, group = ~id), "add \\(1 \\| id\\)")
  expect_no_message(fit_mixture(count ~ (1 | id), panel, k = 1, group = ~id, seed = 1))
})

test_that("every verb works with effects", {
  fits <- list(
    quick(fit_zip, count ~ x + (1 | shop / id) | (1 | week), panel),
    quick(fit_hurdle, count ~ (x | id), panel, k = 2, group = ~id, mixing = ~ (1 | shop)),
    quick(fit_mixture, amount ~ 1, panel, family = "student", group = ~id, shared = ~ (1 | week)),
    quick(fit_zip, cbind(count, week) ~ (1 | id), panel, zi = ~ (1 | shop), weights = week)
  )
  for (fit in fits) {
    new <- panel[c(9, 2, 2), ]
    numbers <- quietly(c(
      unlist(predict(fit, new, "prediction")),
      unlist(predict(fit, new, history = panel[1:7, ])),
      residuals(fit, "quantile"),
      log_lik(fit, new),
      loo(fit)$estimates,
      waic(fit)$estimates,
      unlist(membership(fit, new)),
      loo_pit(fit, resp = 1),
      class_profiles(fit)$upper,
      prior_summary(fit)$sensitivity,
      unlist(c(ranef(fit), VarCorr(fit), fixef(fit), glance(fit)$nobs))
    ))
    expect_true(all(is.finite(numbers)))
    expect_equal(nrow(augment(fit)), 60)
    expect_match(printed(fit), "Random effects for")
    expect_draws(plot(fit))
    expect_draws(plot_effects(fit))
    expect_draws(plot_model(fit))
    expect_draws(bayesplot::pp_check(fit, resp = 1))
  }
})
