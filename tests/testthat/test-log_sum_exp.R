test_that("log_sum_exp() neither underflows nor overflows", {
  expect_equal(log_sum_exp(c(-800, -800)), -800 + log(2))
  expect_equal(log_sum_exp(c(800, 801)), 801 + log1p(exp(-1)))
  expect_equal(
    c(log_sum_exp(numeric()), log_sum_exp(-Inf), log_sum_exp(c(1, Inf)), log_sum_exp(c(1, NA))),
    c(-Inf, -Inf, Inf, NA)
  )
})

test_that("two arguments are added pair by pair, as in Stan", {
  pairs <- expand.grid(x = c(-Inf, -800, -1, 0, 2, 800, Inf, NA), y = c(-Inf, -801, 2, Inf, NA))
  expect_equal(log_sum_exp(pairs$x, pairs$y), unname(apply(pairs, 1, log_sum_exp)))
  expect_equal(log_sum_exp(0, -50) / exp(-50), 1)
  logs <- matrix(1:6, 2)
  expect_equal(log_sum_exp(0, logs), log(1 + exp(logs)))
  expect_refusal(log_sum_exp(1:2, 1:4), "same length")
  expect_refusal(log_sum_exp(1, "a"), "`y` must be numeric")
})
