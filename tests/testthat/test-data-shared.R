test_that("betablocker has flexmix's shared treatment effect, and its likelihood", {
  trial <- public_data("betablocker", "flexmix")
  fit <- fit_mixture(
    cbind(Deaths, Total - Deaths) ~ 1,
    trial,
    k = 3,
    family = "binomial",
    shared = ~Treatment,
    group = ~Center,
    seed = 1
  )
  expect_converged(fit)
  expect_near(unlist(summary(fit, "b_TreatmentTreated")[c("mean", "sd")]), c(-0.26, 0.05), 0.01)
  set.seed(1)
  peer <- flexmix::stepFlexmix(
    cbind(Deaths, Total - Deaths) ~ 1 | Center,
    model = flexmix::FLXMRglmfix(family = "binomial", fixed = ~Treatment),
    k = 3,
    nrep = 5,
    data = trial,
    verbose = FALSE
  )
  expect_near(c(logLik(fit), attr(logLik(fit), "df")), c(peer@logLik, peer@df), 0.01)
})

test_that("each term is the components' own or shared, with one intercept between them", {
  coefficients <- function(formula, shared) {
    fit <- quick(fit_mixture, formula, visits, shared = shared)
    values <- as.matrix(fit)[7, ]
    x <- stats::model.matrix(~ price * shop + age, visits)
    x <- cbind(x, Intercept = 1, shopa = visits$shop == "a")
    names <- grep("^b_", names(values), value = TRUE)
    second <- grep("[1]", names, fixed = TRUE, value = TRUE, invert = TRUE)
    expected <- x[, gsub("^b_|\\[2\\]", "", second), drop = FALSE] %*% values[second]
    expect_equal(c(posterior_linpred(fit, component = 2, draw_ids = 7)), c(expected))
    sub("b_", "", second)
  }
  expect_equal(coefficients(count ~ 1, ~price), c("Intercept[2]", "price"))
  expect_equal(coefficients(count ~ price + age, ~price), c("Intercept[2]", "age[2]", "price"))
  expect_equal(coefficients(count ~ 0 + age, ~1), c("age[2]", "Intercept"))
  expect_equal(coefficients(count ~ 0 + age, ~ 0 + price), c("age[2]", "price"))
  expect_equal(coefficients(count ~ 0 + shop, ~age), c(sprintf("shop%s[2]", letters[1:3]), "age"))
  expect_equal(
    coefficients(count ~ price * shop, ~ shop:price)[5:6],
    c("price:shopb", "price:shopc")
  )
  lone <- quick(fit_mixture, count ~ 0, visits, k = 1, shared = ~age)
  expect_equal(as.numeric(logLik(lone)), as.numeric(logLik(glm(count ~ age, poisson, visits))))
  expect_refusal(fit_mixture(count ~ age, visits, shared = ~1), "no terms to share")
  expect_refusal(fit_mixture(count ~ 0, visits, shared = ~age), "nothing to tell")
  expect_refusal(fit_mixture(count ~ 1, visits, shared = "age"), "one-sided formula")
})

test_that("shifting a shared covariate changes no prediction, and update() keeps it", {
  fit <- fit_mixture(n_buy ~ price, sweets, shared = ~age, seed = 1)
  shifted <- update(fit, data = transform(sweets, age = 1e6 + 1000 * age))
  expect_equal(fitted(shifted), fitted(fit), tolerance = 0.01)
  expect_match(printed(fit), "~ price, and shared by all components: age")
  expect_true("b_price" %in% names(coef(quietly(update(fit, shared = ~ . + price)))))
})
