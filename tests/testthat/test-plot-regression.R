test_that("each line is its component's mean, also along a covariate of a group's shares", {
  fit <- quick(fit_mixture, count ~ age, visits, mixing = ~age, group = ~id)
  plot <- plot(fit)
  expect_draws(plot)
  line <- plot$data[plot$data$class == "2", ]
  b <- as.matrix(fit)[, c("b_Intercept[2]", "b_age[2]")]
  expect_equal(line$y, apply(exp(b %*% rbind(1, line$x)), 2, median))
  expect_equal(plot$layers[[1]]$data$class, as.character(membership(fit)$class[visits$id]))
  expect_refusal(plot(example_fit, covariate = "age"), "no numeric covariate")
})

test_that("the caption gives the values at which the lines hold the other covariates", {
  visits$shop <- rep(c("a", "b", "b", "c"), 15)
  fit <- quick(fit_mixture, count ~ price + age + shop, visits, k = 1)
  plot <- plot(fit)
  expect_equal(plot$labels$caption, "The lines hold fixed: age = 30, shop = b.")
  held <- data.frame(price = plot$data$x, age = 30, shop = "b")
  expect_equal(plot$data$y, fitted(fit, held))
})
