test_that("a matrix of new purchases gets a row per cell", {
  counts <- unclass(table(visits$id, visits$item))
  fit <- quick(fit_lda, counts, k = 2)
  rows <- augment(fit, newdata = counts[1:3, ])
  expect_equal(rows$count, counts[cbind(rows$document, rows$term)])
  expect_equal(rows, augment(fit)[seq_len(sum(counts[1:3, ] > 0)), ])
})
