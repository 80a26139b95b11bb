# Under a gamma prior, a Poisson's predictive distribution is negative binomial.
exact_elpd <- function(y, folds) {
  training <- function(f) vapply(folds, function(fold) f(y[folds != fold]), 0)
  rate <- 0.5 + training(length)
  dnbinom(y, 2 + training(sum), rate / (rate + 1), log = TRUE)
}

conjugate_fit <- function(...) {
  fit_mixture(count ~ 1, visits, k = 1, prior = lambda ~ gamma(2, 0.5), seed = 1, ...)
}

test_that("kfold() gives the exact predictive density of each fold", {
  set.seed(1)
  fit <- conjugate_fit()
  results <- list(
    kfold(fit, K = 4),
    kfold(fit, folds = visits$id %% 2),
    kfold(fit, group = visits$shop)
  )
  for (result in results) {
    folds <- attr(result, "folds")
    expect_near(result$pointwise[, "elpd_kfold"] / exact_elpd(visits$count, folds), 1, 0.02)
  }
  expect_equal(tabulate(attr(results[[1]], "folds")), rep(15, 4))
  expect_equal(sum(table(folds, visits$shop) > 0), 3)
  expect_match(printed(result), "3-fold")
})

test_that("frequencies are split over the folds, and a group never is", {
  set.seed(1)
  result <- kfold(conjugate_fit(weights = yes * 2), K = 3)
  y <- rep(visits$count, visits$yes * 2)
  expect_near(result$pointwise[, "elpd_kfold"] / exact_elpd(y, attr(result, "folds")), 1, 0.02)

  fit <- fit_mixture(count ~ 1, visits, group = ~id, seed = 1)
  result <- kfold(fit, folds = visits$id > 10)
  held <- log_lik(update(fit, subset = id > 10), visits[visits$id <= 10, ])
  expect_near(result$pointwise[1:10, "elpd_kfold"], log(colMeans(exp(held))), 0.1)
  expect_refusal(kfold(fit, folds = visits$shop), "constant within each id")
  expect_refusal(kfold(fit, K = 21), "from 2 to 20")
  expect_refusal(kfold(fit, K = 2, folds = visits$id), "leave out `K`")
})

test_that("a level that lies wholly in one fold is predicted by the prior", {
  fit <- quick(fit_zip, count ~ shop, visits)
  expect_true(all(is.finite(quietly(kfold(fit, group = ~shop))$pointwise)))
})

test_that("fits share their folds, and the plan changes nothing", {
  skip_if_not_installed("future")
  compared <- function() withr::with_seed(1, quietly(kfold(shop_zip, shop_mixture, K = 2)))
  alone <- compared()
  expect_equal(rownames(alone$diffs), c("shop_mixture", "shop_zip"))
  expect_equal(attr(alone$loos[[1]], "folds"), attr(alone$loos[[2]], "folds"))
  before <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(before))
  expect_equal(compared(), alone)
})

test_that("a topic model's folds score near its leave-one-out", {
  fit <- quietly(fit_lda(item ~ customer, baskets[1:600, ], k = 2, iter_sampling = 100, seed = 1))
  elpd <- withr::with_seed(1, quietly(kfold(fit)))$estimates[1, 1]
  expect_near(elpd / quietly(loo(fit))$estimates[1, 1], 1, 0.02)
})
