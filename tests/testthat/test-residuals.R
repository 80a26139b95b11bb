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
