test_that("emmeans works on the linear predictor and on the mean", {
  skip_if_not_installed("emmeans")
  skip_if_not_installed("coda")
  means <- function(fit, ...) emmeans::emmeans(fit, ~old, at = list(price = 1), ...)
  expect_equal(summary(pairs(means(shop_zip)))$estimate, -median(as.matrix(shop_zip)[, "b_oldyes"]))
  expect_equal(
    summary(means(shop_mixture))$emmean,
    apply(posterior_epred(shop_mixture, shop_grid), 2, median)
  )
  expect_equal(
    summary(means(shop_mixture, component = 2))$emmean,
    apply(posterior_linpred(shop_mixture, FALSE, shop_grid, component = 2), 2, median)
  )
  exposed <- quick(fit_zip, n_buy ~ old + offset(log(price)), shops)
  expect_equal(
    summary(emmeans::emmeans(exposed, ~old, at = list(price = 2)))$emmean[1],
    median(as.matrix(exposed)[, 1]) + log(2)
  )
})

test_that("emmeans replays a polynomial with the fitted data's constants", {
  skip_if_not_installed("emmeans")
  skip_if_not_installed("coda")
  fit <- quick(fit_zip, n_buy ~ poly(price, 2) + old, shops)
  expect_equal(
    summary(emmeans::emmeans(fit, ~old, at = list(price = 1)))$emmean,
    apply(posterior_linpred(fit, newdata = shop_grid), 2, median)
  )
})

test_that("emmeans gives glm()'s means with offsets, dates and trials", {
  skip_if_not_installed("emmeans")
  skip_if_not_installed("coda")
  per_year <- function(x) x / 52
  formula <- count ~ g + day + offset(log(per_year(weeks)))
  fit <- fit_mixture(formula, exposures, k = 1, seed = 1)
  peer <- glm(count ~ g + day + offset(log(weeks / 52)), poisson, exposures)
  requests <- list(NULL, list(offset = 0), list(offset = 2), list(at = list(weeks = 3)))
  offsets <- c(log(mean(exposures$weeks) / 52), 0, 2, log(3 / 52))
  for (i in seq_along(requests)) {
    for (epred in c(FALSE, TRUE)) {
      ours <- do.call(means_of, c(list(fit, epred = epred), requests[[i]]))
      expect_ratio(ours, means_of(peer, offset = offsets[i]), 0.01)
    }
  }
  expect_ratio(means_of(emmeans::ref_grid(fit), offset = 0), means_of(peer, offset = 0), 0.01)
  formula <- cbind(wins, n - wins) ~ g + x
  fit <- fit_mixture(formula, exposures, k = 1, family = "binomial", seed = 1)
  expected <- means_of(glm(formula, binomial, exposures))
  expect_ratio(c(means_of(fit), means_of(fit, epred = TRUE)), rep(expected, 2), 0.01)
})

test_that("joint_tests() has the model's terms and degrees of freedom", {
  skip_if_not_installed("emmeans")
  formula <- count ~ g * region + x + weeks
  ours <- emmeans::joint_tests(fit_mixture(formula, exposures, k = 1, seed = 1))
  peer <- emmeans::joint_tests(glm(formula, poisson, exposures))
  expect_equal(as.list(ours[1:2]), as.list(peer[1:2]), ignore_attr = TRUE)
  expect_near(sqrt(ours$F.ratio), sqrt(peer$F.ratio), 0.1 + 0.05 * sqrt(peer$F.ratio))
})

test_that("emmeans gives pscl's modes, and each part", {
  skip_if_not_installed("emmeans")
  skip_if_not_installed("coda")
  fits <- zero_fits()
  for (mode in c("response", "count", "zero", "prob0")) {
    expect_ratio(means_of(fits$zip, mode = mode), means_of(fits$zeroinfl, mode = mode), 0.03)
  }
  zero <- means_of(fits$zeroinfl, mode = "zero")
  expect_ratio(means_of(fits$zip, dpar = "zi"), zero, 0.03)
  expect_ratio(means_of(fits$zip, mode = "zero", lin.pred = TRUE), zero, 0.03)
  expect_ratio(means_of(fits$zip, dpar = "zi", epred = TRUE), zero, 0.03)
  zeros <- tapply(exposures$y == 0, exposures$g, mean)
  expect_ratio(means_of(fits$hurdle, dpar = "hu"), zeros, 0.03)
  expect_error(means_of(fits$hurdle, mode = "zero"), "prob0")
  expect_error(means_of(fits$zip, component = "zi"), "use `dpar`")
  expect_error(means_of(fits$zip, componnet = 1), "unknown argument: `componnet`")
  expect_error(means_of(fits$zip, vcov. = diag(5)), "uncertainty")
  expect_s4_class(emmeans::emmeans(fits$zip, ~g, adjust = "none", level = 0.9), "emmGrid")
})

test_that("emmeans gives each of flexmix's components, with its width and its share", {
  skip_if_not_installed("emmeans")
  skip_if_not_installed("coda")
  lines <- two_lines()
  at_zero <- function(...) summary(emmeans::emmeans(lines$fit, ~1, ...), type = "response")[[2]]
  for (k in 1:2) {
    for (epred in c(FALSE, TRUE)) {
      expect_near(at_zero(component = k, epred = epred, at = list(x = 0)), lines$peer[1, k], 0.03)
      expect_ratio(at_zero(component = k, epred = epred, dpar = "sigma"), lines$peer[3, k], 0.03)
    }
    trend <- summary(emmeans::emtrends(lines$fit, ~1, "x", component = k))
    expect_near(trend$x.trend, lines$peer[2, k], 0.01)
    expect_near(at_zero(component = k, dpar = "weight"), lines$shares[k], 0.01)
  }
})

test_that("joint_tests() works on a mixture's mean, whose cells are collinear", {
  skip_if_not_installed("emmeans")
  rows <- transform(exposures[1:400, ], y = weeks / 20 + c(0, 9) + (g == "b"))
  fit <- fit_mixture(y ~ g + region, rows, family = "gaussian", seed = 1)
  tests <- emmeans::joint_tests(fit)
  at <- function(g) posterior_epred(fit, data.frame(g, region = "east"))
  effect <- at("b") - at("a")
  expect_equal(tests$df1[1:2], c(1, 2))
  expect_ratio(tests$F.ratio[1], (mean(effect) / sd(effect))^2, 1e-4)
})

test_that("a shared factor and a dispersion's covariates have their marginal means", {
  skip_if_not_installed("emmeans")
  fit <- quick(fit_mixture, price ~ 1, visits, 2, "student", shared = ~shop, dispersion = ~shop)
  draws <- as.data.frame(fit)
  contrasts <- summary(emmeans::emmeans(fit, trt.vs.ctrl ~ shop, component = 2)$contrasts)
  expect_equal(contrasts$estimate, c(median(draws$b_shopb), median(draws$b_shopc)))
  sigmas <- summary(emmeans::emmeans(fit, ~shop, component = 2, dpar = "sigma"))
  expect_equal(sigmas$emmean[2], median(draws$`b_sigma_Intercept[2]` + draws$`b_sigma_shopb[2]`))
})

test_that("emmeans leaves random effects at zero unless it is asked for them", {
  skip_if_not_installed("emmeans")
  fit <- quick(fit_mixture, count ~ shop + (1 | item), visits, k = 1)
  draws <- as.matrix(fit)
  first <- function(...) summary(emmeans::emmeans(fit, ...))$emmean[1]
  expect_equal(first(~shop), median(draws[, "b_Intercept"]))
  own <- draws[, "b_Intercept"] + draws[, "r_item[a,Intercept]"]
  expect_equal(first(~ item + shop, re_formula = NULL), median(own))
})
