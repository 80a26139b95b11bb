test_that("covariates act on the log dispersion of every family that has one", {
  for (family in names(Filter(function(law) !is.null(law$dispersion), laws))) {
    law <- laws[[family]]
    model <- test_model(family, utils::tail(law$zeros, 1), 2, TRUE, parts = "dispersion")
    set.seed(1)
    priors <- fixed_priors(model)
    data <- simulate_rows(model, priors$draw(), 60)
    fit <- quick(fit_test_model, model, data, prior = priors$formulas)
    values <- as.matrix(fit)[7, ]
    expect_equal(c(log_lik(fit, draw_ids = 7)), reference_log_lik(model, values, data))
    expect_equal(
      c(posterior_epred(fit, draw_ids = 7, component = 2, dpar = law$dispersion)),
      row_parameters(model, values, data)$s[, 2]
    )
    check_one_draw(fit, model, data[1, ])
  }
})

test_that("the default priors leave a sigma that varies a thousandfold to the data", {
  set.seed(1)
  data <- data.frame(year = runif(500, 2000, 2020))
  data$y <- rnorm(500, 5, exp(0.35 * (data$year - 2010)))
  fit <- fit_mixture(y ~ 1, data, k = 1, family = "gaussian", dispersion = ~year, seed = 1)
  loss <- function(p) -sum(dnorm(data$y, p[1], exp(p[2] + p[3] * (data$year - 2010)), log = TRUE))
  best <- optim(c(5, 0, 0.35), loss, control = list(reltol = 1e-12))
  expect_near(coef(fit)[["b_sigma_year"]], best$par[3], 0.002)
  expect_near(as.numeric(logLik(fit)), -best$value, 0.001)
})

test_that("no row's sigma falls below the rounding, whatever its covariates", {
  set.seed(1)
  data <- data.frame(x = rnorm(600), z = rnorm(600), shop = gl(3, 1, 600))
  data$y <- ifelse(data$shop == 3 | data$x > 1, 4, round(rnorm(600, 4, 1.2)))
  for (dispersion in c(~shop, ~x, ~ x + z + shop, ~ 0 + shop)) {
    fit <- quick(fit_mixture, y ~ 1, data, family = "gaussian", dispersion = dispersion)
    sigma <- sapply(1:2, function(k) posterior_epred(fit, dpar = "sigma", component = k))
    expect_gt(min(sigma), 0.98 / sqrt(12))
  }
})

test_that("a shared dispersion with no correlations is mclust's EEI", {
  skip_if_not_installed("mclust")
  fit <- fit_mixture(iris[1:4], NULL, 3, "gaussian", dispersion = "shared", covariance = "diagonal")
  control <- mclust::emControl(tol = 1e-9)
  peer <- mclust::meEEI(iris[1:4], mclust::unmap(iris$Species), control = control)
  expect_near(c(logLik(fit), attr(logLik(fit), "df")), c(peer$loglik, 18), 0.001)
  sigma <- sqrt(diag(peer$parameters$variance$Sigma))
  expect_equal(coef(fit)[sprintf("sigma[%d]", 1:4)], sigma, tolerance = 0.03, ignore_attr = TRUE)
  lone <- fit_mixture(waiting ~ 1, faithful, family = "gaussian", dispersion = "shared", seed = 1)
  expect_equal(names(coef(lone))[3], "sigma")
  expect_equal(fitted(lone, dpar = "sigma")[1], summary(lone, "sigma")$median)
})

test_that("a dispersion that cannot be honoured is refused", {
  expect_refusal(fit_mixture(count ~ 1, visits, dispersion = ~age), "poisson.*no dispersion")
  expect_refusal(fit_mixture(count ~ 1, visits, dispersion = "same"), "one-sided formula.*shared")
  both <- function(...) fit_mixture(cbind(price, age) ~ 1, visits, family = "gaussian", ...)
  expect_refusal(both(dispersion = ~yes), "diagonal")
  expect_refusal(both(dispersion = "shared"), "covariance = \"shared\"")
  expect_refusal(fit_mixture(yes ~ age, visits, 1, "beta_binomial"), "yes has one trial")
})
