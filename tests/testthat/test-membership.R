test_that("ids that are called class do not hide the likeliest class", {
  by_id <- membership(quick(fit_mixture, count ~ 1, visits, group = ~id))
  fit <- quick(fit_mixture, count ~ 1, transform(visits, class = id), group = ~class)
  expect_equal(membership(fit), stats::setNames(by_id, c("class.1", "p_1", "p_2", "class")))
})

test_that("membership is the posterior mean of the class probabilities", {
  x <- as.data.frame(example_fit)
  heavy <- x$`weight[2]` * dpois(5, x$`lambda[2]`)
  expected <- mean(heavy / (heavy + x$`weight[1]` * dpois(5, x$`lambda[1]`)))
  expect_equal(
    membership(example_fit, data.frame(n_buy = 5)),
    data.frame(p_1 = 1 - expected, p_2 = expected, class = 1L + (expected > 0.5))
  )
})
