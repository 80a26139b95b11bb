test_that("terms are ranked by each measure", {
  phi <- unclass(xtabs(beta ~ term + topic, tidy(example_topics, conf.int = FALSE)))
  exclusivity <- phi[, 2] / rowSums(phi)
  overall <- drop(phi %*% colMeans(predict(example_topics)[-1]))
  scores <- list(
    probability = phi[, 2],
    frex = 1 / (0.5 / ecdf(phi[, 2])(phi[, 2]) + 0.5 / ecdf(exclusivity)(exclusivity)),
    relevance = 0.6 * log(phi[, 2]) + 0.4 * log(phi[, 2] / overall)
  )
  for (by in names(scores)) {
    top <- subset(top_terms(example_topics, 99, by), topic == 2)
    places <- match(top$term, rownames(phi))
    expect_equal(scores[[by]][places], sort(scores[[by]], TRUE), ignore_attr = TRUE)
    expect_equal(top$probability, unname(phi[places, 2]))
    expect_equal(terms(example_topics, 3, by)[, "Topic 2"], as.character(top$term[1:3]))
  }
  expect_refusal(top_terms(example_topics, by = "lift"), "frex")
  expect_refusal(top_terms(example_fit), "fit_lda")
})

test_that("the input of LDAvis has the counts of the data", {
  input <- as_ldavis(example_topics)
  expect_named(input, c("phi", "theta", "doc.length", "vocab", "term.frequency"))
  expect_equal(unname(c(rowSums(input$phi), rowSums(input$theta))), rep(1, 84))
  expect_equal(input$doc.length, as.vector(table(baskets$customer)))
  expect_equal(input$term.frequency, as.vector(table(baskets$item)[input$vocab]))
})
