test_that("transformations are replayed with the fitted data's constants", {
  fit <- local({
    degree <- 2
    base <- 10
    decades <- function(x) x / base
    quick(
      fit_zip,
      n_buy ~ poly(age, degree) +
        I(scale(price)^2) +
        I(price - mean(price)) |
        splines::ns(decades(age), 3),
      sweets
    )
  })
  fit <- unserialize(serialize(fit, NULL))
  expect_equal(posterior_epred(fit, sweets[3, ]), posterior_epred(fit)[, 3, drop = FALSE])
  expect_refusal(
    predict(quick(fit_zip, n_buy ~ cut(age, 3), sweets), sweets[1:2, ]),
    "depends on the other rows"
  )
  expect_refusal(predict(fit, data.frame(age = 30)), "needs the column price")
})

test_that("levels and contrasts are replayed", {
  data <- data.frame(y = rep(1:6, 10), shop = factor(c("a", "b", "c"), c("a", "unused", "b", "c")))
  contrasts(data$shop) <- contr.sum(4)
  fit <- quick(fit_mixture, y ~ shop, data, k = 1)
  b <- as.matrix(fit)[, c("b_Intercept", "b_shop1", "b_shop2")]
  expected <- unname(b %*% c(1, -1, -1))
  for (shop in list("c", factor("c", c("c", "b", "a")))) {
    expect_equal(posterior_linpred(fit, newdata = data.frame(shop = shop)), expected)
  }
  expect_refusal(
    predict(fit, data.frame(shop = c("a", "z"))),
    "shop has a level that the fit has not seen: \"z\""
  )
  expect_true(all(is.na(predict(fit, data.frame(shop = NA)))))
})

test_that("an offset stays in its own part, and is read from the new data", {
  sweets$weeks <- rep(1:4, 250)
  fit <- quick(fit_zip, n_buy ~ offset(log(weeks)), sweets)
  weeks <- data.frame(weeks = 1:2)
  expect_equal(posterior_linpred(fit, TRUE, weeks), unname(as.matrix(fit)[, "lambda"] %o% 1:2))
  expect_equal(predict(fit, weeks, "structural")$estimate, rep(summary(fit, "zi")$median, 2))
  expect_refusal(predict(fit, data.frame(weeks = 1:0)), "row 2 is -Inf.*exposure")
})

test_that("trials are read from the new data, even if every fitted row had one", {
  visits$n <- 1
  fit <- quick(fit_mixture, cbind(yes, n - yes) ~ 1, visits, k = 1, family = "binomial")
  expect_equal(fitted(fit, data.frame(n = c(1, 100))), c(1, 100) * summary(fit, "prob")$median)
  expect_equal(fitted(fit, data.frame(other = 5)), summary(fit, "prob")$median)
})

test_that("a fit to a bare matrix takes new rows bare, by name or else by position", {
  measured <- as.matrix(faithful)
  fit <- quick(fit_mixture, measured, family = "gaussian")
  for (new in list(measured[1:3, ], faithful[1:3, 2:1], unname(measured[1:3, ]))) {
    expect_equal(log_lik(fit, new), log_lik(fit)[, 1:3])
  }
})

test_that("TRUE and FALSE stand for 1 and 0 where the fit had numbers", {
  fit <- quick(fit_mixture, count ~ 0 + yes, visits, k = 1)
  expect_equal(
    posterior_linpred(fit, newdata = data.frame(yes = c(TRUE, FALSE))),
    unname(as.matrix(fit)[, "b_yes"] %o% 1:0)
  )
})

test_that("new numbers mean the same as integers, doubles or text", {
  visits$budget <- c(5L, 20L, 100000L)
  fit <- quick(fit_zip, count ~ factor(budget) + I(id > 5), visits)
  for (type in list(as.double, as.character, as.factor)) {
    expect_equal(fitted(fit, transform(visits, budget = type(budget), id = type(id))), fitted(fit))
  }
  expect_refusal(fitted(fit, data.frame(budget = 5, id = "1,200")), "id should hold numbers")
})

test_that("a new time difference is converted to the fitted units", {
  visits$since <- as.difftime(visits$age, units = "days")
  fit <- quick(fit_zip, count ~ log(since), visits)
  new <- transform(visits, since = as.difftime(24 * age, units = "hours"))
  expect_equal(fitted(fit, new), fitted(fit))
  refit <- quietly(update(fit, seed = 2))
  expect_equal(fitted(refit, new), fitted(refit))
})
