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
