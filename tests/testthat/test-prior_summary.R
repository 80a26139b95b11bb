test_that("the sensitivity is that of the conjugate normal model", {
  y <- c(2.1, 3.4, 2.9, 3.6)
  pinned <- sigma ~ lognormal(0, 0.001)
  prior <- c(mu ~ normal(0, 1), pinned)
  fit <- quietly(fit_mixture(y, NULL, 1, "gaussian", prior = prior, seed = 1))
  # With the prior to the power a, mu is normal with precision 4 + a and mean 12 / (4 + a).
  shift <- 12 / 25 * sqrt(5)
  expect_near(prior_summary(fit)$sensitivity, c(sqrt(shift^2 + 0.1^2), 0.5), 0.1)
  expect_lt(max(prior_summary(example_fit)$sensitivity), 0.1)
  expect_match(printed(prior_summary(example_fit)), "lambda ~ lognormal.* sensitivity 0.0")
})

test_that("a prior in conflict with the data is named, and no other", {
  set.seed(1)
  data <- data.frame(x = rnorm(100), z = rnorm(100))
  data$y <- rnorm(100, 10 * data$x)
  for (scale in c(1, 0.001)) {
    prior <- c(b_x ~ normal(0, scale), b_z ~ normal(0, 1))
    expect_message(fit <- fit_mixture(y ~ x + z, data, 1, "gaussian", prior = prior), "b_x ~ n")
    expect_match(printed(fit), "prior b_x ~ normal.* in conflict")
    expect_false(grepl("prior b_z", printed(fit)))
  }
  expect_message(update(example_fit, prior = weight ~ dirichlet(500)), "weight ~ dirichlet")
  expect_message(update(example_fit, prior = lambda ~ gamma(100, 100)), "lambda ~ gamma")
})

test_that("ordinary priors are met with silence", {
  expect_silent(update(example_fit, prior = c(lambda ~ cauchy(0, 10), weight ~ dirichlet(4))))
  expect_silent(fit_zip(n_buy ~ price, sweets, prior = c(b ~ normal(0, 2), zi ~ beta(1, 1))))
})
