test_that("a mixture of NMES1988 has the likelihood that plain R gives, up to its highest", {
  data <- public_data("NMES1988", "AER")
  fit <- fit_mixture(visits ~ chronic + insurance, data, family = "nbinom1", seed = 1)
  expect_converged(fit)
  x <- stats::model.matrix(~ chronic + insurance, data)
  log_density <- function(p) {
    mu <- exp(x %*% t(matrix(p[1:6], 2)))
    density <- matrix(dnbinom(data$visits, t(t(mu) * exp(p[7:8])), mu = mu), nrow(x))
    log(drop(density %*% plogis(c(p[9], -p[9]))))
  }
  values <- as.matrix(fit)[7, ]
  start <- c(values[1:6], log(values[7:8]), qlogis(values[9]))
  expect_equal(c(log_lik(fit, draw_ids = 7)), log_density(start))
  control <- list(fnscale = -nrow(x), reltol = 1e-12)
  best <- optim(start, function(p) sum(log_density(p)), method = "BFGS", control = control)
  expect_near(as.numeric(logLik(fit)), best$value, 0.01)
})
