test_that("each item's answers keep their own order", {
  answers <- data.frame(first = rep(2:3, 15), second = 1:3, third = rep(0:1, each = 15))
  built <- ggplot2::ggplot_build(plot(quick(fit_mixture, answers, family = "categorical")))
  labels <- lapply(built$layout$panel_params, function(panel) panel$x$get_labels())
  expect_equal(lapply(labels, as.character), list(c("2", "3"), c("1", "2", "3"), c("0", "1")))
})

test_that("every panel of the pairs is filled, with the columns that its names say", {
  flowers <- iris[1:3]
  plot <- plot(quick(fit_mixture, flowers, family = "gaussian"))
  expect_true(all(table(plot$layers[[2]]$data[c("across", "down")]) > 0))
  panel <- plot$data[plot$data$across == "Petal.Length" & plot$data$down == "Sepal.Width", ]
  expect_equal(panel[c("x", "y")], flowers[3:2], ignore_attr = TRUE)
})

test_that("an ellipse holds 90% of its component", {
  fit <- quick(fit_mixture, faithful, family = "gaussian", k = 1)
  at <- stats::setNames(summary(fit)$median, summary(fit)$variable)
  sd <- at[c("sigma[1]", "sigma[2]")]
  covariance <- outer(sd, sd) * matrix(c(1, at["rho[1,2]"], at["rho[1,2]"], 1), 2)
  ellipse <- plot(fit)$layers[[2]]$data[c("x", "y")]
  expect_near(mahalanobis(ellipse, at[c("mu[1]", "mu[2]")], covariance), qchisq(0.9, 2), 1e-8)
})
