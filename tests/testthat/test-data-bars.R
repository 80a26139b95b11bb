panel <- withr::with_seed(1, panel_data(12, 5))

variables_of <- function(formula, ...) {
  names(coef(quick(fit_mixture, formula, panel[c("count", "x", "id", "shop")], k = 1, ...)))
}

test_that("bars mean what they mean to lme4", {
  expect_equal(
    variables_of(count ~ (1 | shop / id) + x - 1),
    c("b_x", "sd_shop__Intercept", "sd_shop:id__Intercept")
  )
  expect_equal(variables_of(count ~ (x || id)), c("b_Intercept", "sd_id__Intercept", "sd_id__x"))
  expect_equal(variables_of(count ~ (1 | id) + (0 + x | id)), variables_of(count ~ (x || id)))
  expect_equal(
    variables_of(count ~ . + (log(x + 5) | factor(id)) - shop)[-1],
    c(
      "b_x", "sd_factor(id)__Intercept", "sd_factor(id)__log(x + 5)",
      "cor_factor(id)__Intercept__log(x + 5)"
    )
  )
})

test_that("update() keeps, adds and drops grouped terms", {
  fit <- quick(fit_mixture, count ~ (1 | id), panel, k = 1)
  changed <- quietly(update(fit, . ~ . + x - (1 | id) + (1 | shop), data = panel))
  expect_equal(names(coef(changed)), c("b_Intercept", "b_x", "sd_shop__Intercept"))
  expect_equal(ngrps(quietly(update(fit, k = 2))), list(id = 12L))
})

test_that("a term that cannot be read is refused", {
  expect_refusal(variables_of(count ~ x * (1 | id)), "parentheses of its own")
  expect_refusal(variables_of(count ~ x + 1 | id), "\\(1 \\| id\\)")
  expect_refusal(variables_of(count ~ (0 | id)), "needs an intercept or a covariate")
  expect_refusal(variables_of(count ~ (x | 1)), "needs a column after its bar")
  expect_refusal(variables_of(count ~ (1 | region)), "Cannot find the column region")
  expect_refusal(variables_of(count ~ (1 | shop), subset = shop == "a"), "shop has one level")
  expect_refusal(
    fit_mixture(count ~ 1, panel, mixing = ~ (1 | week), group = ~id),
    "week is in `mixing`, so it must be constant"
  )
})

test_that("ids give the same fit however they are stored, and missing ones drop their rows", {
  fit <- function(id) quick(fit_mixture, count ~ (1 | id), replace(panel, "id", list(id)), k = 1)
  plain <- fit(panel$id * 1e5)
  expect_equal(rownames(ranef(plain)$id)[1:2], c("100000", "200000"))
  expect_equal(coef(fit(sprintf("{%02d} ", panel$id))), coef(plain))
  expect_equal(coef(fit(factor(panel$id, 0:20))), coef(plain))
  expect_equal(predict(plain, data.frame(id = "200000")), predict(plain, data.frame(id = 2e5)))
  holed <- fit(replace(panel$id, 1:5, NA))
  expect_equal(c(nobs(holed), ngrps(holed)$id), c(55, 11))
})
