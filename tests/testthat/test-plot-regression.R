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
