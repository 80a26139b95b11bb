test_that("the purchases give the posterior that CmdStan gave", {
  fit <- fit_mixture(
    n_buy ~ 1,
    read.csv(test_path("fixtures/purchases.csv")),
    prior = c(lambda ~ cauchy(0, 10), weight ~ dirichlet(1)),
    seed = 1
  )
  expect_converged(fit)
  expect_mean(fit, c("lambda", "weight[1]"), c(2.01955, 9.02158, 0.707686))
  expect_near(summary(fit)$sd[1:3] / c(0.0668306, 0.228128, 0.0172983), 1, 0.06)
})

test_that("equal means and crossing lines are kept apart", {
  set.seed(1)
  fit <- fit_mixture(rnorm(1000, 0, c(1, 5)), family = "gaussian", seed = 1)
  expect_converged(fit)
  expect_near(sort(coef(fit)[3:4]), c(1, 5), c(0.2, 0.5))
  lines <- data.frame(x = rnorm(300))
  lines$y <- rnorm(300, c(2, -2) * lines$x, 0.3)
  fit <- fit_mixture(y ~ x, lines, family = "gaussian", seed = 1)
  expect_converged(fit)
  expect_near(sort(coef(fit)[c("b_x[1]", "b_x[2]")]), c(-2, 2), 0.1)
  expect_near(coef(fit)[c("sigma[1]", "sigma[2]")], 0.3, 0.06)
})

test_that("two humps give one answer for 50 seeds", {
  for (seed in 1:50) {
    fit <- fit_mixture(waiting ~ 1, faithful, family = "gaussian", seed = seed)
    expect_near(coef(fit)[1:2], c(54.63, 80.06), 0.1)
  }
})

test_that("far-apart and rare clusters keep their own widths", {
  set.seed(1)
  fit <- fit_mixture(
    c(rnorm(500), rnorm(500, 1000), rnorm(10, 1e5)),
    k = 3,
    family = "gaussian",
    seed = 1
  )
  expect_converged(fit)
  expect_near(coef(fit)[1:6], c(0, 1000, 1e5, 1, 1, 1), c(0.2, 0.2, 1.2, 0.15, 0.15, 0.8))
})

test_that("spare components mix, and the fit points to choose_k()", {
  set.seed(1)
  expect_message(fit <- fit_mixture(rpois(500, 4), k = 3, seed = 1), "choose_k")
  expect_converged(fit)
  expect_length(coef(fit), 6)
  expect_match(printed(fit), "fewer than 3 components")
  expect_message(fit_mixture(rnorm(200), k = 3, family = "gaussian", seed = 1), "choose_k")
  expect_silent(update(example_fit))
})

test_that("uninformative data gives a finite posterior", {
  for (y in list(3, rep(4, 20), rep(0, 20), c(0, 1e9))) {
    for (fit in quietly(list(
      fit_mixture(y),
      fit_zip(y),
      fit_hurdle(y, family = "negbin"),
      fit_mixture(y, family = "gaussian")
    ))) {
      expect_true(all(is.finite(as.matrix(fit))))
      expect_true(all(is.finite(log_lik(fit, ndraws = 20))))
    }
  }
})

test_that("many clusters are all found, and the default prior does not widen them", {
  set.seed(1)
  fit <- fit_mixture(rnorm(1200, 1:12 * 8), k = 12, family = "gaussian", seed = 1)
  expect_converged(fit)
  expect_near(coef(fit)[1:12], 1:12 * 8, 0.4)
  expect_near(mean(coef(fit)[13:24]), 1, 0.08)
})
