test_that("a matrix of new purchases gets a row per cell", {
  counts <- unclass(table(visits$id, visits$item))
  fit <- quick(fit_lda, counts, k = 2)
  rows <- augment(fit, newdata = counts[1:3, ])
  expect_equal(rows$count, counts[cbind(rows$document, rows$term)])
  expect_equal(rows, augment(fit)[seq_len(sum(counts[1:3, ] > 0)), ])
})

test_that("each purchase gets the topic that most probably made it", {
  rows <- augment(example_topics)
  theta <- as.matrix(predict(example_topics)[rows$customer, -1])
  phi <- xtabs(beta ~ term + topic, tidy(example_topics))[as.character(rows$item), ]
  expect_equal(rows$.topic, max.col(theta * unclass(phi), "first"))
})
