test_that("new customers get the shares that the fit gave to the same baskets", {
  expect_near(
    as.matrix(predict(example_topics, baskets)[-1]),
    as.matrix(predict(example_topics)[-1]),
    0.06
  )
})

test_that("perplexity never scores a purchase that set the shares", {
  # Half the purchases reveal nothing about the other half, so no topic model can beat guessing.
  set.seed(1)
  noise <- data.frame(
    customer = rep(1:2000, each = 2),
    item = sample(unique(baskets$item), 4000, TRUE)
  )
  expect_gt(lda_perplexity(example_topics, noise), 32)
  single <- data.frame(customer = 1, item = "milk")
  alpha <- summary(example_topics, "alpha")$mean
  expect_equal(
    lda_perplexity(example_topics, single),
    1 / weighted.mean(subset(tidy(example_topics), term == "milk")$beta, alpha)
  )
  expect_lt(
    lda_perplexity(example_topics, baskets),
    0.85 * lda_perplexity(update(example_topics, k = 1), baskets)
  )
})

test_that("replicates follow the likelihood", {
  set.seed(1)
  basket <- data.frame(customer = 5, item = sort(unique(baskets$item)))
  expect_near(
    tabulate(posterior_predict(example_topics, basket), 32) / 128000,
    colMeans(exp(log_lik(example_topics, basket))),
    0.005
  )
})

test_that("the counts of new purchases are found, however the fit named them", {
  new <- data.frame(id = "new", item = c("a", "b"), age = c(50, 1))
  repeated <- new[rep(1:2, new$age), c("id", "item")]
  half <- 0.5
  fits <- list(
    quick(fit_lda, item ~ id, visits, k = 2, weights = age),
    quick(fit_lda, item ~ id, visits, k = 2, weights = visits$age),
    quick(fit_lda, item ~ id, visits, k = 2, weights = visits[, "age"])
  )
  for (fit in fits) {
    expect_equal(predict(fit, new), predict(fit, repeated))
    expect_equal(lda_perplexity(fit, new), lda_perplexity(fit, repeated))
  }
  names(new)[3] <- "n"
  expect_message(predict(fit, new), "If n holds the counts")
  expect_equal(predict(fit, new, weights = 2 * half * n), predict(fit, repeated))
  expect_refusal(predict(fit, table(new$id, new$item), weights = 1:2), "holds its own counts")
})
