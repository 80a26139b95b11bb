test_that("every form of input gives the same fit, on any number of cores", {
  skip_if_not_installed("Matrix")
  skip_if_not_installed("slam")
  expect_converged(example_topics)
  plain <- quick(fit_lda, item ~ customer, baskets, k = 3, cores = 1)
  table <- unclass(table(baskets$customer, baskets$item))
  for (form in list(
    table,
    Matrix::Matrix(table, sparse = TRUE),
    slam::as.simple_triplet_matrix(table)
  )) {
    fit <- quick(fit_lda, form, k = 3)
    expect_identical(fit$draws, plain$draws)
    expect_equal(predict(fit, form)[-1], predict(plain, baskets)[-1])
    expect_identical(quietly(update(fit))$draws, fit$draws)
  }
  counted <- quietly(fit_lda(
    Var2 ~ Var1,
    as.data.frame(as.table(table)),
    k = 3,
    weights = Freq,
    chains = 2,
    iter_sampling = 50,
    steps_per_draw = 1,
    seed = 1
  ))
  expect_identical(counted$draws, plain$draws)
  expect_equal(quietly(waic(counted))$estimates, quietly(waic(plain))$estimates)
  expect_refusal(fit_lda(table / 2, k = 3), "whole counts.*tf-idf")
})

test_that("ids are kept, and a customer or item with no purchases gets the prior", {
  data <- data.frame(who = factor(c("x", "x", "z"), c("z", "nobody", "x")), what = c(1e5, 20, 20))
  fit <- quietly(fit_lda(what ~ who, data, 2, items = c(20, 7, 1e5), alpha = c(1, 3), seed = 1))
  expect_mean(fit, "theta[2,2]", 0.75)
  expect_identical(predict(fit)$who, factor(c("z", "nobody", "x"), c("z", "nobody", "x")))
  expect_named(
    tidy(fit, matrix = "gamma"),
    c("document", "topic", "gamma", "conf.low", "conf.high")
  )
  expect_identical(unique(tidy(fit)$term), c(20, 7, 1e5))
  expect_setequal(c(posterior_predict(fit)), c(20, 7, 1e5))
  expect_message(
    new <- predict(fit, data.frame(who = c("p", "q"), what = c("100000", "8"))),
    "1 unknown word.*\"8\""
  )
  expect_equal(unlist(new[2, -1]), c(topic_1 = 0.25, topic_2 = 0.75))
  expect_refusal(fit_lda(what ~ who, data, k = 2, items = 1:20), "not in `items`: \"100000\"")
})

test_that("a matrix takes k second, is augmented, and holds documents", {
  counts <- unname(unclass(table(baskets$customer, baskets$item)))
  fit <- quick(fit_lda, counts, 3)
  expect_identical(fit$draws, quick(fit_lda, counts, k = 3)$draws)
  expect_equal(augment(fit, data = counts), augment(fit))
  expect_match(printed(fit), "tokens of 32 words in 80 documents")
  expect_match(printed(example_topics), "purchases of 32 items by 80 customers")
})

test_that("a column of counts that goes unused is pointed out", {
  counted <- aggregate(list(times = baskets$customer), baskets, length)
  fit <- function(data, ...) {
    suppressWarnings(fit_lda(item ~ customer, data, 2, method = "vb", iter_sampling = 2, ...))
  }
  expect_message(fit(counted), "weights = times")
  expect_no_message(fit(counted, weights = times))
  expect_no_message(fit(transform(counted, times = NULL, age = 20 + customer %% 7)))
})
