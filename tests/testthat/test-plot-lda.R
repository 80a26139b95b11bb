test_that("the plots draw", {
  for (type in c("topics", "customers", "table", "counts")) {
    expect_draws(plot(example_topics, type))
  }
  expect_draws(plot_purchases(item ~ customer, baskets))
  expect_draws(plot_model(example_topics))
  expect_draws(bayesplot::pp_check(example_topics, "bars", ndraws = 20))
})

test_that("a plot of nothing is refused", {
  expect_refusal(plot(example_topics, topics = numeric()), "from 1 to 4")
  expect_refusal(plot_purchases(matrix(0, 2, 2)), "no purchases")
})

test_that("the bars are the tidy estimates of the chosen topics and customers", {
  items <- tidy(example_topics)
  bars <- plot(example_topics, top = 3, topics = 2)$data
  expect_equal(bars$mean, sort(items$beta[items$topic == 2], decreasing = TRUE)[1:3])
  shares <- subset(tidy(example_topics, "gamma", 0.5), document %in% c(5, 9))
  bars <- plot(example_topics, "customers", customers = c(5, 9))$data
  expect_equal(list(bars$mean, bars$upper), list(shares$gamma, shares$conf.high))
})
