test_that("one class has the Dirichlet posterior, with missing answers summed out", {
  answers <- data.frame(
    colour = c("red", "blue", "red", NA, "green"),
    likes = c(TRUE, NA, TRUE, FALSE, TRUE)
  )
  fit <- fit_mixture(cbind(colour, likes) ~ 1, answers, k = 1, family = "categorical", seed = 1)
  expect_equal(nobs(fit), 5)
  expect_mean(fit, "prob", c(c(2, 2, 3) / 7, c(2, 4) / 6))
  expect_evidence(fit, log(2 * 2 / factorial(6)) + lbeta(2, 4))
  expect_equal(log_lik(fit)[, 4], log(unname(as.matrix(fit)[, "prob[2,1]"])))
  expect_equal(fitted(fit, resp = "likes"), rep(summary(fit, "prob[2,2]")$median, 5))
  expect_setequal(c(posterior_predict(fit, resp = "colour")), 1:3)
  expect_refusal(log_lik(fit, data.frame(colour = "pink", likes = TRUE)), "pink")
  one <- function(formula) quietly(fit_mixture(formula, answers, family = "categorical"))
  expect_refusal(one(colour ~ 1), "One answer")
  expect_refusal(quietly(update(fit, colour ~ likes)), "must end in")
})

test_that("latent classes are recovered, and numbered by falling weight", {
  set.seed(1)
  class <- rep(1:2, c(150, 450))
  fit <- fit_mixture(
    as.data.frame(matrix(rbinom(3600, 1, c(0.9, 0.15)[class]), 600)),
    family = "categorical",
    seed = 1
  )
  expect_converged(fit)
  expect_gt(mean(membership(fit)$class == 3 - class), 0.97)
  expect_draws(plot(fit))
})
