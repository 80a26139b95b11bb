test_that("model_parameters() and describe_posterior() give pscl's table", {
  skip_if_not_installed("parameters")
  fits <- zero_fits()
  for (exponentiate in c(FALSE, TRUE)) {
    ours <- parameters::model_parameters(fits$zip, exponentiate = exponentiate, dispersion = TRUE)
    peer <- parameters::model_parameters(fits$zeroinfl, exponentiate = exponentiate)
    expect_equal(ours$Component, peer$Component)
    expect_near(ours$Median, peer$Coefficient, 0.15 * peer$SE)
    expect_near(ours$CI_high, peer$CI_high, 0.3 * peer$SE)
    expect_ratio(ours$SE, peer$SE, 0.1)
  }
  expect_match(printed(ours), "Zero-Inflation.*b_zi_gb")
  described <- bayestestR::describe_posterior(fits$zip, ci = 0.9, component = "zi")
  expect_equal(described$Parameter, c("b_zi_Intercept", "b_zi_gb"))
  expect_equal(described$CI_low, summary(fits$zip, described$Parameter)$q5)
  expect_equal(described$Rhat, summary(fits$zip, described$Parameter)$rhat)
})

test_that("exponentiating leaves the other parameters, and the tests, alone", {
  skip_if_not_installed("parameters")
  plain <- parameters::model_parameters(shop_mixture)
  ratios <- parameters::model_parameters(shop_mixture, exponentiate = TRUE)
  b <- startsWith(plain$Parameter, "b_")
  expect_equal(ratios$Median, ifelse(b, exp(plain$Median), plain$Median), tolerance = 1e-6)
  expect_equal(ratios$pd, plain$pd)
  kept <- parameters::model_parameters(shop_mixture, keep = "price", drop = "2")
  expect_equal(kept$Parameter, "b_price[1]")
  expect_match(printed(parameters::model_parameters(shop_zip, ci = c(0.5, 0.9))), "50% CI.*90% CI")
  expect_refusal(parameters::model_parameters(shop_zip, standardize = "refit"), "standardize")
})

test_that("modelsummary sets a fit beside glm(), quietly", {
  skip_if_not_installed("modelsummary")
  formula <- count ~ g + offset(log(weeks))
  models <- list(
    ours = fit_mixture(formula, exposures, k = 1, seed = 1),
    peer = glm(formula, poisson, exposures)
  )
  for (exponentiate in c(FALSE, TRUE)) {
    expect_silent(
      table <- modelsummary::modelsummary(models, "data.frame", exponentiate = exponentiate)
    )
    cells <- function(term, model) as.numeric(gsub("[()]", "", table[table$term == term, model]))
    expect_length(cells("b_gb", "ours"), 2)
    expect_near(cells("b_gb", "ours"), cells("gb", "peer"), 0.006)
    expect_equal(cells("AIC", "ours"), cells("AIC", "peer"))
  }
})

test_that("the spread of random effects is set apart, and never exponentiated", {
  skip_if_not_installed("parameters")
  fit <- quick(fit_mixture, count ~ price + (1 | id), visits, k = 1)
  table <- parameters::model_parameters(fit, exponentiate = TRUE)
  expect_equal(table$Effects, c("fixed", "fixed", "random"))
  expect_equal(table$Median[3], summary(fit, "sd_id__Intercept")$median)
  expect_match(printed(table), "Random Effects")
})
