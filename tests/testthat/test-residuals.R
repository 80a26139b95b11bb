test_that("quantile residuals of a beta keep their digits at any precision", {
  fit <- quick(fit_mixture, c(0.2, 0.3, 0.5, 0.4), k = 1, family = "beta")
  for (case in list(c(0.3, 50), c(0.3, 6e4), c(0.3, 1e5), c(0.3, 1e9), c(1e-7, 1e8))) {
    shapes <- case[2] * c(case[1], 1 - case[1])
    fit <- with_values(fit, c(mu = case[1], phi = case[2]))
    z <- c(-3, -0.05, 0.05, 1, 3)
    y <- qbeta(pnorm(z), shapes[1], shapes[2])
    expect_near(residuals(fit, "quantile", data.frame(y), draw_ids = 1), z, 1e-4)
  }
})

test_that("quantile residuals are right at small shapes, where values are far below 1e-15", {
  z <- c(-2, -1, -0.5, -0.1)
  gamma <- quick(fit_mixture, c(1e-30, 1e-9, 0.01, 3, 1e-20), k = 1, family = "gamma")
  at <- as.matrix(gamma)[1, ]
  y <- qgamma(pnorm(z), at[["shape"]], at[["shape"]] / at[["mu"]])
  expect_lt(min(y), 1e-20)
  expect_near(residuals(gamma, "quantile", y, draw_ids = 1), z, 1e-6)
  beta <- quick(fit_mixture, c(1e-40, 1e-9, 0.01, 0.9, 1e-30), k = 1, family = "beta")
  at <- as.matrix(beta)[1, ]
  y <- qbeta(pnorm(z), at[["mu"]] * at[["phi"]], (1 - at[["mu"]]) * at[["phi"]])
  expect_lt(min(y), 1e-20)
  expect_near(residuals(beta, "quantile", y, draw_ids = 1), z, 1e-6)
})
