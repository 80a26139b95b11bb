test_that("performance gives and compares pscl's criteria", {
  skip_if_not_installed("performance")
  fits <- zero_fits()
  zip <- fits$zip
  hurdle <- fits$hurdle
  ours <- performance::compare_performance(zip, hurdle)
  peer <- performance::compare_performance(fits$zeroinfl, fits$peer_hurdle)
  named <- performance::compare_performance(a = zip, b = hurdle, metrics = "AIC")
  expect_equal(named$Name, c("a", "b"))
  expect_equal(ours$Name, c("zip", "hurdle"))
  expect_ratio(unlist(ours[c("AIC", "BIC")]), unlist(peer[c("AIC", "BIC")]), 1e-6)
  expect_ratio(ours$RMSE[1], sqrt(mean(residuals(fits$zeroinfl, "response")^2)), 1e-3)
  expect_equal(ours$ELPD[1], loo(zip)$estimates[1, 1])
  mixed <- performance::compare_performance(zip, fits$zeroinfl, metrics = "BIC")
  expect_near(mixed$BIC_wt, 0.5, 0.001)
  expect_equal(
    performance::model_performance(shop_zip, "R2")$R2,
    performance::r2(shop_zip)$R2_Bayes
  )
  expect_refusal(performance::model_performance(zip, "ICC"), "`metrics` must be")
})

test_that("the checks of zeros and spread know a mixture from one Poisson", {
  skip_if_not_installed("performance")
  set.seed(1)
  single <- fit_mixture(y ~ g, exposures, k = 1, seed = 1)
  zeros <- performance::check_zeroinflation(single)
  peer <- performance::check_zeroinflation(glm(y ~ g, poisson, exposures))
  expect_equal(zeros$observed.zeros, peer$observed.zeros)
  expect_near(zeros$predicted.zeros, peer$predicted.zeros, 5)
  expect_ratio(
    performance::check_zeroinflation(example_fit)$predicted.zeros,
    sum(predict(example_fit, type = "zero")$estimate),
    0.03
  )
  expect_gt(performance::check_overdispersion(single)$dispersion_ratio, 2)
  expect_near(performance::check_overdispersion(example_fit)$dispersion_ratio, 1, 0.15)
})

test_that("check_predictions() lines replicates up with the observations", {
  skip_if_not_installed("performance")
  set.seed(1)
  exposures$x[2] <- NA
  fit <- quick(fit_mixture, count ~ g + x, exposures, k = 1, weights = n %% 3)
  rows <- exposures[rep(1:2000, exposures$n %% 3), ]
  ours <- performance::check_predictions(fit, iterations = 40)
  peer <- performance::check_predictions(glm(count ~ g + x, poisson, rows), iterations = 40)
  expect_equal(ours$y, peer$y, ignore_attr = TRUE)
  expect_equal(attr(ours, "type"), attr(peer, "type"))
  by_group <- function(x) tapply(rowMeans(x[1:40]), na.omit(rows)$g, mean)
  expect_ratio(by_group(as.data.frame(ours)), by_group(as.data.frame(peer)), 0.02)
})

test_that("DHARMa's residuals agree with those of glm(), and pass a right mixture", {
  skip_if_not_installed("DHARMa")
  scaled <- function(fit, ...) quietly(DHARMa::simulateResiduals(fit, ...))
  exposures$x[2] <- NA
  formula <- cbind(wins, n - wins) ~ g + x
  ours <- scaled(quick(fit_mixture, formula, exposures, k = 1, family = "binomial"))
  peer <- scaled(glm(formula, binomial, exposures))
  expect_equal(ours$observedResponse, peer$observedResponse, ignore_attr = TRUE)
  expect_gt(cor(ours$scaledResiduals, peer$scaledResiduals), 0.95)
  mixture <- scaled(two_lines()$fit)
  expect_gt(quietly(DHARMa::testUniformity(mixture, plot = FALSE))$p.value, 0.01)
  expect_refusal(scaled(shop_zip, refit = TRUE), "refit = FALSE")
})
