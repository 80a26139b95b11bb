test_that("ids that are called class do not hide the likeliest class", {
  by_id <- membership(quick(fit_mixture, count ~ 1, visits, group = ~id))
  fit <- quick(fit_mixture, count ~ 1, transform(visits, class = id), group = ~class)
  expect_equal(membership(fit), stats::setNames(by_id, c("class.1", "p_1", "p_2", "class")))
})
