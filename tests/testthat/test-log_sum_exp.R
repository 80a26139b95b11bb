test_that("log_sum_exp() neither underflows nor overflows", {
  expect_equal(log_sum_exp(c(-800, -800)), -800 + log(2))
  expect_equal(log_sum_exp(c(800, 801)), 801 + log1p(exp(-1)))
  expect_equal(
    c(log_sum_exp(numeric()), log_sum_exp(-Inf), log_sum_exp(c(1, Inf)), log_sum_exp(c(1, NA))),
    c(-Inf, -Inf, Inf, NA)
  )
})
