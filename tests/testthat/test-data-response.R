test_that("bad responses are refused with the column, the first bad row and the cause", {
  refused <- function(values, pattern) {
    expect_refusal(
      fit_mixture(`5% {n}` ~ 1, data.frame(`5% {n}` = values, check.names = FALSE)),
      paste0("5% \\{n\\} .*", pattern)
    )
  }
  refused(c(1, 9.5, 2.5), "whole counts, but row 2 is 9.5.*gaussian")
  refused(c(1, 2, -1), "negative, but row 3 is -1")
  refused(c(1, Inf), "finite.* row 2 is Inf")
  refused(c("3", "1,200", "N/A"), "\"1,200\" and \"N/A\".*row 2")
  refused(factor(c(5, 7)), "a factor")
  expect_refusal(fit_mixture(y ~ 1, data.frame(y = c(-1, 2, -3)), subset = 2:3), "row 3 is -3")
  expect_refusal(fit_mixture(n_by ~ 1, sweets), "Cannot find the column n_by")
})

test_that("a count that is whole but for a rounding error is whole", {
  counts <- c(0, 3, 57e6, 29e10)
  computed <- c(0.3 - 0.1 - 0.2, 0.1 * 3 * 10, 0.57 * 1e8, 0.29 * 100 * 1e10)
  expect_false(any(counts == computed))
  expect_identical(quick(fit_zip, computed)$draws, quick(fit_zip, counts)$draws)
  expect_equal(nobs(quick(fit_zip, 1:4, weights = computed)), sum(counts))
  expect_equal(nobs(quick(fit_lda, matrix(computed[c(2, 1, 2, 2)], 2), k = 2)), 9)
  expect_refusal(fit_zip(c(1, 1e8 + 0.01)), "whole counts")
})

test_that("the weights of a binomial proportion are its trials, as in glm()", {
  visits$n <- visits$count + visits$age
  visits$share <- round(visits$count / visits$n, 5)
  binomial <- function(...) quick(fit_mixture, ..., k = 1, family = "binomial")
  counted <- binomial(cbind(count, age) ~ price, visits)
  fits <- list(
    binomial(count / n ~ price, visits, weights = n),
    binomial(share ~ price, visits, weights = visits$n),
    binomial(share ~ price, visits, weights = count + age)
  )
  for (fit in fits) {
    expect_equal(nobs(fit), 60)
    expect_equal(coef(fit), coef(counted), tolerance = 0.02)
    expect_equal(
      log_lik(fit, draw_ids = 1)[1, ],
      dbinom(visits$count, visits$n, posterior_linpred(fit, TRUE, draw_ids = 1)[1, ], log = TRUE)
    )
    expect_identical(quietly(update(fit))$draws, fit$draws)
  }
  fit <- fits[[2]]
  expect_equal(log_lik(fit, visits[3:1, ]), log_lik(fit)[, 3:1])
  expected <- fitted(fit, data.frame(price = 0.5, n = c(1, 10)))
  expect_equal(expected[2], 10 * expected[1])
  expect_equal(nobs(quietly(update(fits[[1]], data = visits[1:9, ]))), 9)
  expect_refusal(binomial(share ~ 1, visits, weights = age), "whole number of successes")
  expect_equal(nobs(binomial(yes ~ 1, visits, weights = age)), sum(visits$age))
})

test_that("a binomial factor's first level is the failure, as in glm()", {
  visits$bought <- factor(visits$yes, labels = c("no", "a lot"))
  fit <- quick(fit_mixture, bought ~ price, visits, k = 1, family = "binomial")
  same <- quick(fit_mixture, yes ~ price, visits, k = 1, family = "binomial")
  expect_equal(fit$draws, same$draws)
  new <- data.frame(price = 1, bought = "a lot", yes = 1)
  expect_equal(log_lik(fit, new), log_lik(same, new))
  expect_equal(fitted(fit, new["price"]), fitted(same, new))
  expect_refusal(fit_mixture(factor(shop) ~ 1, visits, k = 1, family = "binomial"), "two levels")
})
