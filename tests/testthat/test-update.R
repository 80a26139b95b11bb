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

test_that("a dot stands for the old terms in every part", {
  slopes <- function(fit, part) sub(".*_", "", grep(part, names(coef(fit)), value = TRUE))
  fit <- quick(fit_zip, count ~ price, visits, k = 2, zi = ~age, mixing = ~yes)
  refit <- quietly(update(fit, zi = ~ . + id, mixing = ~ . + price - yes, data = visits))
  expect_equal(slopes(refit, "b_zi"), c("Intercept", "age", "id"))
  expect_equal(slopes(refit, "b_mixing"), c("Intercept[2]", "price[2]"))
  fit <- quick(fit_zoib, round(price, 1) ~ 1, visits, coi = ~age)
  refit <- quietly(update(fit, zoi = ~ . + yes, coi = ~ . + yes, data = visits))
  expect_equal(slopes(refit, "b_zoi"), c("Intercept", "yes"))
  expect_equal(slopes(refit, "b_coi"), c("Intercept", "age", "yes"))
})

test_that("a new formula reads its constants afresh", {
  degree <- 1
  fit <- quick(fit_zip, count ~ poly(price, degree), visits)
  degree <- 3
  expect_length(coef(quietly(update(fit))), 3)
  expect_length(coef(quietly(update(fit, . ~ poly(price, degree)))), 5)
})
