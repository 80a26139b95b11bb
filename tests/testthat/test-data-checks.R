test_that("aliased columns are named, and priors and predictions still work", {
  sweets$twice <- 2 * sweets$price
  expect_message(
    fit <- fit_zip(n_buy ~ price + twice, sweets, prior = b_twice ~ normal(0, 1), seed = 1),
    "b_twice is aliased"
  )
  expect_converged(fit)
  expect_near(fitted(fit), fitted(fit_zip(n_buy ~ price, sweets, seed = 1)), 0.03)
  cells <- data.frame(y = 1:30, a = c("p", "p", "q"), b = c("r", "s", "r"))
  expect_message(fit <- fit_mixture(y ~ a * b, cells, k = 1, seed = 1), "b_aq:bs is aliased")
  expect_true(is.finite(predict(fit, data.frame(a = "q", b = "s"))$upper))
})

test_that("levels with only zeros, or none, are named", {
  shops <- data.frame(
    shop = rep(c("north", "south", "east"), each = 20),
    y = c(rep(0, 20), rep(1:4, 5), rep(0:3, 5))
  )
  expect_message(
    fit <- fit_hurdle(y ~ 1 | shop, shops, seed = 1),
    "Only zeros in \"north\".*No zeros in \"south\""
  )
  expect_converged(fit)
})

test_that("latent classes are identifiable exactly where their Jacobian has full rank", {
  set.seed(1)
  has_full_rank <- function(levels, k) {
    derivatives <- lapply(seq_len(k), function(class) {
      items <- lapply(levels, function(size) matrix(rnorm(size)))
      lapply(seq_along(levels), function(j) {
        Reduce(kronecker, replace(items, j, list(diag(levels[j]))))
      })
    })
    qr(do.call(cbind, unlist(derivatives, FALSE)))$rank == k * (sum(levels - 1) + 1)
  }
  shapes <- c(
    asplit(unique(t(apply(expand.grid(2:5, 2:5, 2:7), 1, sort))), 1),
    list(c(2, 2), c(5, 6), rep(2, 4), rep(2, 5), c(2, 2, 2, 3), c(2, 2, 2, 7), c(2, 2, 3, 3))
  )
  cases <- expand.grid(shape = seq_along(shapes), k = 2:8)
  judged <- function(judge) mapply(function(i, k) judge(c(shapes[[i]]), k), cases$shape, cases$k)
  expect_equal(judged(function(x, k) mazeru:::identifies_classes(x, 1, k)), judged(has_full_rank))
})

test_that("latent classes that no data could identify are refused", {
  classes <- function(formula, ...) quick(fit_mixture, formula, visits, family = "categorical", ...)
  expect_refusal(classes(cbind(shop, item) ~ 1), "not identifiable.*at most `k = 1`")
  expect_refusal(classes(cbind(yes, shop == "a", age > 30, id > 5) ~ 1, k = 3), "at most `k = 2`")
  expect_refusal(classes(yes ~ 1, group = ~id, k = 3), "not identifiable")
  expect_equal(nobs(classes(yes ~ 1, group = ~id)), 60)
  expect_equal(nobs(classes(cbind(shop, item) ~ 1, mixing = ~price)), 60)
})
