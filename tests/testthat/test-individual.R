test_that("the classroom variants agree with quadrature, alone and both at once", {
  y <- sweets$n_buy[1:60]
  grid <- expand.grid(low = seq(0.01, 9, 0.02), high = seq(3.01, 16, 0.02))
  grid <- grid[grid$low < grid$high, ]
  classes <- function(y, zi) {
    cbind(cbind(dpois(y, grid$low), dpois(y, grid$high)) * (1 - zi) / 2, zi * (y == 0))
  }
  rates <- lambda ~ cauchy(0, 10)
  fits <- list(
    fit_mixture(y, mixing = "individual", prior = rates, seed = 1),
    fit_zip(
      y,
      k = 2,
      mixing = "individual",
      zi = "individual",
      prior = c(rates, zi ~ beta(1, 3)),
      seed = 1
    )
  )
  for (case in 1:2) {
    fit <- fits[[case]]
    zi <- c(0, 0.25)[case]
    likelihood <- Reduce(`+`, lapply(y, function(y) log(rowSums(classes(y, zi)))))
    exact <- quadrature(
      likelihood + log(4 * dcauchy(grid$low, 0, 10) * dcauchy(grid$high, 0, 10)),
      0.02^2
    )
    expect_mean(fit, "lambda", c(exact$mean(grid$low), exact$mean(grid$high)))
    expect_evidence(fit, exact$log_integral + log(2), 0.005)
    expect_match(printed(fit), "pinned")
    for (row in c(match(0, y), which.max(y))) {
      r <- apply(proportions(classes(y[row], zi), 1), 2, exact$mean)
      expect_near(membership(fit)$p_2[row], r[2], 0.01)
      expect_mean(fit, sprintf("weight[%d,2]", row), (1 + r[2] + r[3] / 2) / 3)
      if (zi > 0) expect_mean(fit, sprintf("zi[%d]", row), (1 + r[3]) / 5)
    }
  }
})

test_that("fitted rows use their own weights, and new rows do not", {
  fit <- fit_zip(n_buy ~ 1, sweets, zi = "individual", seed = 1)
  own <- as.matrix(fit, variable = "zi")
  expect_equal(dim(own), c(4000, 1000))
  expect_identical(own[, 7, drop = FALSE], as.matrix(fit, variable = "zi[7]"))
  set.seed(1)
  expected <- colMeans((1 - own) * as.matrix(fit)[, "lambda"])
  expect_near(fitted(fit), expected, 0.12)
  expect_near(colMeans(posterior_predict(fit)), fitted(fit), 0.3)
  expect_equal(fitted(fit, sweets[1:5, ]), rep(summary(fit, "lambda")$median / 2, 5))
  expect_refusal(as.matrix(fit, variable = "zi[1001]"), "no variable")
})
