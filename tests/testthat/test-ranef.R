test_that("the summaries are those of the draws, and lie near lme4's estimates", {
  skip_if_not_installed("lme4")
  formula <- Reaction ~ Days + (Days | Subject)
  fit <- fit_mixture(formula, lme4::sleepstudy, 1, "gaussian", seed = 1)
  peer <- lme4::lmer(formula, lme4::sleepstudy)
  draws <- as.matrix(fit)
  described <- function(x) c(mean(x), sd(x), quantile(x, c(0.025, 0.975), names = FALSE))
  effects <- ranef(fit)$Subject
  expect_equal(unname(effects["332", , "Days"]), described(draws[, "r_Subject[332,Days]"]))
  expect_equal(ranef(fit, FALSE)$Subject[, "332", "Days"], unname(draws[, "r_Subject[332,Days]"]))
  expect_near(effects[, "Estimate", ], as.matrix(ranef(peer)$Subject), 0.5 * effects[, 2, ])
  expect_near(fixef(fit)[, "Estimate"], fixef(peer), 0.15 * fixef(fit)[, "Est.Error"])
  spread <- VarCorr(fit)$Subject
  names <- c("sd_Subject__Intercept", "sd_Subject__Days", "cor_Subject__Intercept__Days")
  expect_equal(unname(spread$cov["Days", , "Intercept"]), described(apply(draws[, names], 1, prod)))
  expect_near(spread$sd[, 1], attr(VarCorr(peer)$Subject, "stddev"), spread$sd[, 2])
  expect_equal(unlist(lme4::ngrps(fit)), ngrps(peer))
  expect_refusal(ranef(example_fit), "no random effects")
})
