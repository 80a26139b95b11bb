expect_same_peak <- function(fit, peer, df = attr(peer, "df"), within = 1e-3) {
  ours <- logLik(fit)
  expect_near(c(ours), c(peer), within)
  expect_equal(attr(ours, "df"), df)
}

test_that("logLik(), AIC() and BIC() equal glm()'s and lm()'s, whatever the prior", {
  formula <- count ~ g * x + offset(log(weeks))
  fit <- quick(fit_mixture, formula, exposures, k = 1, prior = b ~ normal(0, 0.01))
  peer <- glm(formula, poisson, exposures)
  expect_equal(c(AIC(fit), BIC(fit)), c(AIC(peer), BIC(peer)))
  formula <- wins / n ~ g + x + I(2 * x)
  fit <- quick(fit_mixture, formula, exposures, k = 1, family = "binomial", weights = n)
  expect_same_peak(fit, logLik(glm(formula, binomial, exposures, weights = n)))
  fit <- quick(fit_mixture, weeks ~ g, exposures, k = 1, family = "gaussian", weights = wins)
  expect_same_peak(fit, logLik(lm(weeks ~ g, exposures[rep(1:2000, exposures$wins), ])))
})

test_that("logLik() equals pscl's, also where the zero part vanishes", {
  fits <- zero_fits()
  expect_same_peak(fits$zip, logLik(fits$zeroinfl))
  expect_same_peak(fits$hurdle, logLik(fits$peer_hurdle))
  counts <- rep(1:5, 20)
  fit <- quick(fit_zip, counts, family = "negbin")
  expect_same_peak(fit, sum(dpois(counts, 3, log = TRUE)), df = 3)
})

test_that("logLik() equals flexmix's with groups and covariates on the shares", {
  skip_if_not_installed("flexmix")
  fit <- quick(fit_mixture, count ~ price, visits, group = ~id, mixing = ~age)
  peer <- flexmix::flexmix(
    count ~ price | id,
    visits,
    cluster = visits$id %% 2 + 1,
    model = flexmix::FLXMRglm(family = "poisson"),
    concomitant = flexmix::FLXPmultinom(~age),
    control = list(tolerance = 1e-12)
  )
  expect_same_peak(fit, peer@logLik, peer@df)
})

test_that("logLik() equals mclust's for each kind of covariance", {
  skip_if_not_installed("mclust")
  start <- mclust::unmap(faithful$eruptions > 3)
  control <- mclust::emControl(tol = 1e-12)
  for (kind in list(c("full", "VVV"), c("shared", "EEE"), c("diagonal", "VVI"))) {
    peer <- getExportedValue("mclust", paste0("me", kind[2]))(faithful, start, control = control)
    fit <- quick(fit_mixture, faithful, family = "gaussian", covariance = kind[1])
    expect_same_peak(fit, peer$loglik, mclust::nMclustParams(kind[2], 2, 2))
  }
})

test_that("two classes of three yes-or-no answers reach the saturated likelihood", {
  cells <- cbind(expand.grid(a = 0:1, b = 0:1, c = 0:1), n = c(200, 60, 50, 70, 40, 80, 65, 240))
  fit <- quick(fit_mixture, cbind(a, b, c) ~ 1, cells, family = "categorical", weights = n)
  expect_same_peak(fit, sum(cells$n * log(proportions(cells$n))), df = 7)
})

test_that("a component that shrinks onto one row gives no number", {
  fit <- quick(fit_mixture, c(qnorm(ppoints(50)), 40), family = "gaussian")
  expect_warning(highest <- logLik(fit), "no highest point")
  expect_true(is.na(highest))
})
