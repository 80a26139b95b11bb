test_that("rows of weight 0 are not reported as missing", {
  fit <- quick(fit_zip, count ~ shop, visits, weights = as.numeric(shop != "a"))
  expect_false(grepl("Dropped", printed(fit)))
  expect_equal(is.na(fitted(fit)), visits$shop == "a")
})

test_that("augment() and pp_check() line up under na.omit", {
  visits$count[2] <- NA
  fit <- quick(fit_zip, count ~ price, visits, na.action = na.omit)
  expect_equal(augment(fit, visits)$.fitted, append(fitted(fit), NA, 1))
  points <- bayesplot::pp_check(fit, "intervals", x = "price")$data
  expect_equal(list(points$x, points$y_obs), list(visits$price[-2], visits$count[-2]))
})
