test_that("prior_only is not taken for prior", {
  prior <- c(lambda ~ gamma(6, 2))
  fit <- update(fit_mixture(n_buy ~ 1, sweets, k = 1, prior = prior, seed = 1), prior_only = TRUE)
  expect_mean(fit, "lambda", 3)
})

test_that("a topic model takes a new formula, or a new matrix", {
  fit <- quick(fit_lda, item ~ id, visits, k = 2)
  expect_identical(
    quietly(update(fit, . ~ shop, data = visits))$draws,
    quick(fit_lda, item ~ shop, visits, k = 2)$draws
  )
  counts <- table(visits$shop, visits$item)
  refit <- quietly(update(fit, data = counts))
  expect_identical(refit$draws, quick(fit_lda, counts, k = 2)$draws)
  expect_refusal(update(refit, data = visits), "item ~ customer")
  expect_refusal(update(fit, "shop"), "item ~ customer")
})

test_that("update() refits from what the fit kept", {
  fit <- local({
    rate <- 0.5
    data <- sweets
    quick(fit_zip, n_buy ~ price, data, prior = zi ~ beta(1, rate))
  })
  refit <- quietly(update(fit, . ~ . - price | price, k = 2))
  expect_named(
    coef(refit),
    c("lambda[1]", "lambda[2]", "weight[1]", "weight[2]", "b_zi_Intercept", "b_zi_price")
  )
  expect_true(
    "beta(1, 0.5)" %in% prior_summary(quietly(update(fit, prior = b ~ normal(0, 1))))$prior
  )
  expect_equal(nobs(quietly(update(fit, subset = price > 1))), sum(sweets$price > 1))
  expect_equal(nobs(quietly(update(fit, . ~ . + age, data = sweets[1:99, ]))), 99)
  expect_refusal(update(fit, . ~ . + age), "Cannot find the column age")
})
