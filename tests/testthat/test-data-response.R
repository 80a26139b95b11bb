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
