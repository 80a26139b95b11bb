test_that("numbers that were read as text do not become a factor", {
  data <- data.frame(y = 1:8, income = c(901:906, "1,200", "N/A"))
  expect_refusal(fit_zip(y ~ income, data), "income should hold numbers.*\"1,200\"")
})

test_that("levels that look alike are pointed out", {
  data <- data.frame(y = 1:12, shop = c("north", "North.", "south"))
  expect_message(fit_mixture(y ~ shop, data, k = 1, seed = 1), "differ only in case")
})
