second_share <- function(fit, age) {
  b <- as.matrix(fit)
  colMeans(plogis(b[, "b_mixing_Intercept[2]"] + b[, "b_mixing_age[2]"] %o% age))
}

test_that("a prospect is scored from the covariates of the shares alone", {
  fit <- quick(fit_mixture, count ~ price + shop, visits, mixing = ~age, shared = ~yes)
  ages <- c(40, NA, 20)
  expect_equal(membership(fit, data.frame(age = ages))$p_2, second_share(fit, ages))
  rows <- transform(visits[1:4, ], count = c(NA, 9, NA, 2), price = c(NA, 1, 1, NA))
  classes <- membership(fit, rows)
  expect_equal(classes$p_2[c(1, 3)], second_share(fit, rows$age[c(1, 3)]))
  expect_equal(classes[2, ], membership(fit, rows[2, ]), ignore_attr = TRUE)
  expect_true(all(is.na(classes[4, ])))
  expect_equal(augment(fit, newdata = rows)$.p_2, classes$p_2)
  expect_refusal(membership(fit, data.frame(price = 1)), "needs the column age")
})

test_that("a prospect's chance of the zeros comes from the zero part", {
  for (fitter in c(fit_zip, fit_hurdle)) {
    fit <- quick(fitter, n_buy ~ price | age, shops, k = 2)
    b <- as.matrix(fit)
    zero <- plogis(b[, grep("^b_(zi|hu)_", colnames(b))] %*% c(1, 30))
    classes <- membership(fit, data.frame(age = 30))
    expect_equal(classes$p_zero, mean(zero))
    expect_near(classes$p_2, mean((1 - zero) * b[, "weight[2]"]), 0.002)
  }
})

test_that("every group comes back, judged by the responses that it has", {
  fit <- quick(fit_zip, count ~ price | price, visits, k = 2, group = ~id, mixing = ~age)
  rows <- data.frame(id = c("c", "a", "a", "b"), age = 30, price = c(NA, 1, 1, 1))
  rows$count <- c(5, NA, 9, NA)
  classes <- membership(fit, rows)
  expect_equal(classes$id, c("a", "b", "c"))
  expect_equal(classes$p_2, c(membership(fit, rows[3, ])$p_2, second_share(fit, 30), NA))
  expect_equal(augment(fit, newdata = rows)$.p_2, classes$p_2[c(3, 1, 1, 2)])
  expect_true(all(is.na(membership(fit, data.frame(id = 1:2, age = NA))$class)))
  expect_equal(membership(fit, data.frame(age = 40:39))$p_2, second_share(fit, 40:39))
})

test_that("a prospect keeps a known class, and trials alone are no response", {
  visits$segment <- c("low", "high", NA, NA)
  visits$n <- 20
  formula <- cbind(count, n - count) ~ 1
  fit <- quick(fit_mixture, formula, visits, family = "binomial", known = ~segment)
  expect_equal(
    membership(fit, data.frame(n = 5, segment = c("low", NA)))$p_low,
    c(1, summary(fit, "weight[2]")$mean)
  )
})

test_that("an absent one of several responses is a missing cell", {
  fit <- quick(fit_mixture, faithful, family = "gaussian")
  expect_message(classes <- membership(fit, data.frame(waiting = c(65, NA))), "lacks eruptions")
  expect_equal(classes, membership(fit, data.frame(waiting = c(65, NA), eruptions = NA)))
  expect_equal(classes$p_1[2], summary(fit, "weight[1]")$mean)
})
