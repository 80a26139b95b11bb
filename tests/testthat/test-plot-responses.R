test_that("each item's answers keep their own order", {
  answers <- data.frame(first = rep(2:3, 15), second = 1:3, third = rep(0:1, each = 15))
  built <- ggplot2::ggplot_build(plot(quick(fit_mixture, answers, family = "categorical")))
  labels <- lapply(built$layout$panel_params, function(panel) panel$x$get_labels())
  expect_equal(lapply(labels, as.character), list(c("2", "3"), c("1", "2", "3"), c("0", "1")))
})
