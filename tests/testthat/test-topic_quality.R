test_that("coherence and exclusivity follow their definitions", {
  quality <- topic_quality(example_topics, n = 4)
  best <- terms(example_topics, 4)[, 3]
  has <- table(baskets$customer, baskets$item) > 0
  npmi <- combn(best, 2, function(pair) {
    both <- mean(has[, pair[1]] & has[, pair[2]])
    log(both / prod(colMeans(has[, pair]))) / -log(both)
  })
  expect_equal(quality$coherence[3], mean(npmi))
  phi <- xtabs(beta ~ term + topic, tidy(example_topics, conf.int = FALSE))
  expect_equal(quality$exclusivity[3], mean(proportions(phi, 1)[best, 3]))
})

test_that("a topic that runs through all documents is background, and another is distinctive", {
  set.seed(1)
  kind <- rep(1:3, 20)
  counts <- t(sapply(kind, function(kind) {
    common <- runif(1, 0.55, 0.9)
    rmultinom(1, 200, rep(c(common, (1 - common) * (1:3 == kind)), each = 50))
  }))
  fit <- quick(fit_lda, counts, 4, iter_warmup = 300)
  expect_equal(topic_quality(fit)$background, c(TRUE, FALSE, FALSE, FALSE))
  expect_match(printed(fit), "Topic 1 is background")
  topics <- predict(fit, type = "topic")
  expect_gt(mean(topics$largest == 1), 0.8)
  expect_equal(sort(c(table(kind, topics$distinctive))), rep(c(0, 20), c(6, 3)))
})
