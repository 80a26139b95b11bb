test_that("zi, the chance of a zero and a zero's chance of being structural are three numbers", {
  y <- 0:12
  n <- round(1e7 * (0.3 * (y == 0) + 0.7 * dpois(y, 1)))
  fit <- fit_zip(y ~ 1, weights = n, seed = 1)
  zero <- data.frame(y = 0)
  expect_near(predict(fit, zero, "structural")$estimate, 0.3, 0.001)
  expect_near(predict(fit, zero, "zero")$estimate, 0.558, 0.001)
  expect_near(membership(fit, zero)$p_zero, 0.538, 0.001)
})

test_that("replicates ignore whether the observed count was zero, unless they are conditional", {
  fit <- fit_zip(n_buy ~ 1, sweets, seed = 1)
  set.seed(1)
  was_zero <- sweets$n_buy == 0
  zeros <- colMeans(posterior_predict(fit) == 0)
  expect_near(mean(zeros[was_zero]), mean(zeros[!was_zero]), 0.002)
  zeros <- colMeans(posterior_predict(fit, conditional = TRUE) == 0)
  expect_gt(min(zeros[was_zero]), 0.95)
  expect_lt(max(zeros[!was_zero]), 0.02)
})

test_that("under flat priors the best draw approaches the maximum likelihood of pscl", {
  flat <- c(
    b_Intercept ~ normal(0, 100),
    b ~ normal(0, 100),
    b_zi_Intercept ~ normal(0, 100),
    b_zi ~ normal(0, 100)
  )
  articles <- public_data("bioChemists", "pscl")
  fit <- fit_zip(art ~ . | ., articles, prior = flat, seed = 1)
  expect_converged(fit)
  expect_near(max(rowSums(log_lik(fit))), -1604.773 - 1, 1)
  peer <- pscl::zeroinfl(art ~ . | ., articles)
  expect_near(coef(fit), coef(peer), 0.6 * summary(fit)$sd[1:12])
  # At pscl's own estimate, the likelihoods are equal.
  fit <- with_values(fit, stats::setNames(coef(peer), names(coef(fit))))
  expect_equal(sum(log_lik(fit, draw_ids = 1)), -1604.773, tolerance = 1e-6)
})

test_that("the negative binomial likelihood is pscl's", {
  visits <- public_data("NMES1988", "AER")
  formula <- visits ~ hospital +
    health +
    chronic +
    gender +
    school +
    insurance |
    hospital + health + chronic + gender + school + insurance
  fit <- fit_zip(formula, visits, family = "negbin", seed = 1)
  expect_converged(fit)
  peer <- pscl::zeroinfl(formula, visits, dist = "negbin")
  estimate <- c(coef(peer, "count"), peer$theta, coef(peer, "zero"))
  expect_near(coef(fit), estimate, summary(fit)$sd[1:17])
  fit <- with_values(fit, stats::setNames(estimate, names(coef(fit))))
  expect_equal(sum(log_lik(fit, draw_ids = 1)), -12090.65, tolerance = 1e-6)
})
