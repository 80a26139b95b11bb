test_that("a variable has the same draws however it is asked for", {
  all <- as.matrix(example_topics)
  expect_identical(posterior::variables(example_topics), colnames(all))
  some <- c("lp__", "phi[2,7]", "alpha[3]", "theta[80,4]")
  expect_identical(as.matrix(example_topics, variable = some), all[, some])
  expect_equal(summary(example_topics, some)$sd, unname(apply(all[, some], 2, sd)))
  expect_equal(
    unname(confint(example_topics, some[-1], 0.5)),
    unname(t(apply(all[, some[-1]], 2, quantile, c(0.25, 0.75))))
  )
  expect_near(coef(example_topics), colMeans(all)[-ncol(all)], 0.01)
  chance <- rowSums(all[, sprintf("theta[5,%d]", 1:4)] * all[, sprintf("phi[%d,7]", 1:4)])
  new <- data.frame(customer = 5, item = example_topics$items[7])
  expect_equal(c(log_lik(example_topics, new, draw_ids = c(9, 2))), log(chance[c(9, 2)]))
  expect_refusal(summary(example_topics, "gamma"), "It has theta, phi, alpha")
})

test_that("a damaged archive is refused", {
  damages <- alist(
    fit$archive$bytes <- fit$archive$bytes[-1],
    fit$archive$scales <- fit$archive$scales[-1],
    fit$archive$coefficients[1] <- NaN,
    fit$archive <- NULL,
    fit$model$alpha <- 1
  )
  for (damage in damages) {
    fit <- example_topics
    eval(damage)
    expect_refusal(log_lik(fit, draw_ids = 1), "damaged")
  }
})
