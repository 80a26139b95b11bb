test_that("an offset is never a factor's codes", {
  visits$weeks <- c("4", "1", "2")
  expect_refusal(fit_zip(count ~ offset(weeks), visits), "offset\\(weeks\\) should hold numbers")
  expect_identical(
    quick(fit_zip, count ~ offset(yes == 1), visits)$draws,
    quick(fit_zip, count ~ offset(yes), visits)$draws
  )
})

test_that("a matrix is neither one factor nor one column", {
  expect_refusal(fit_zip(count ~ cbind(shop, item), visits), "should hold numbers")
  expect_refusal(fit_mixture(count ~ 1, visits, group = ~ cbind(id, age)), "one column")
})
