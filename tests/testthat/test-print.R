survey <- transform(visits, agree = c("No", "Yes", "Yes"), rating = price + count)
survey_fit <- quick(
  fit_mixture,
  cbind(price, shop, yes, rating, agree) ~ 1,
  survey,
  family = c("gaussian", "categorical", "categorical", "gaussian", "categorical")
)

test_that("each class has a column, with responses and levels by name and one row for a yes", {
  cells <- function(names) {
    values <- summary(survey_fit, names)
    paste(sprintf("%.3f (%.3f)", values$mean, values$sd), collapse = " ")
  }
  text <- printed(survey_fit)
  expect_match(text, paste("class 1 class 2 weight", cells("weight")), fixed = TRUE)
  rows <- list(
    "prob[shop = b]" = c("prob[1,2,2]", "prob[2,2,2]"),
    "prob[yes]" = c("prob[1,3,2]", "prob[2,3,2]"),
    "prob[agree = Yes]" = c("prob[1,5,2]", "prob[2,5,2]"),
    "rho[price, rating]" = c("rho[1,1,4]", "rho[2,1,4]")
  )
  for (label in names(rows)) {
    expect_match(text, paste(label, cells(rows[[label]])), fixed = TRUE)
  }
  expect_false(grepl("= No|= 0|\\[[0-9]", text))
})

test_that("the sizes come first, also when the shares have covariates", {
  fit <- quick(fit_zip, n_buy ~ price, shops, k = 2, mixing = ~age)
  sizes <- percent(colMeans(membership(fit, shops["age"])[1:3]))
  lines <- capture.output(print(fit, max_rows = 2))
  expect_equal(lines[2], paste0("Class sizes: ", toString(paste(c(1, 2, "zero"), "=", sizes)), "."))
  expect_match(paste(lines, collapse = " "), "b_Intercept .* all classes zi .* 3 more rows")
})

test_that("tidy() says what each variable's indices stand for", {
  table <- tidy(survey_fit)
  expect_equal(
    table[match(c("prob[2,2,3]", "mu[1,4]", "rho[2,1,4]", "weight[1]"), table$term), 8:10],
    data.frame(
      class = c(2L, 1L, 2L, 1L),
      response = c("shop", "rating", "price, rating", NA),
      level = c("c", NA, NA, NA)
    ),
    ignore_attr = TRUE
  )
  single <- tidy(quick(fit_mixture, cbind(shop, item) ~ 1, visits, k = 1, family = "categorical"))
  expect_equal(single$level, c(letters[1:3], letters[1:6]))
})
