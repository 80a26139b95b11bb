test_that("the plots draw", {
  for (type in c("topics", "items", "prevalence", "customers", "table", "counts")) {
    expect_draws(plot(example_topics, type))
  }
  expect_draws(plot_purchases(item ~ customer, baskets))
  expect_draws(plot_model(example_topics))
  expect_draws(bayesplot::pp_check(example_topics, "bars", ndraws = 20))
})

test_that("a plot of nothing is refused", {
  expect_refusal(plot(example_topics, topics = numeric()), "from 1 to 4")
  expect_refusal(plot_purchases(matrix(0, 2, 2)), "no tokens")
})

test_that("the bars are the tidy estimates of the chosen topics and customers", {
  items <- tidy(example_topics)
  bars <- plot(example_topics, top = 3, topics = 2)$data
  expect_equal(bars$mean, sort(items$beta[items$topic == 2], decreasing = TRUE)[1:3])
  shares <- subset(tidy(example_topics, "gamma", 0.5), document %in% c(5, 9))
  bars <- plot(example_topics, "customers", customers = c(5, 9))$data
  expect_equal(list(bars$mean, bars$upper), list(shares$gamma, shares$conf.high))
})

test_that("all items are drawn in their order", {
  bars <- plot(example_topics, "items", topics = 3)$data
  items <- subset(tidy(example_topics), topic == 3)
  expect_equal(list(levels(bars$bar), bars$mean), list(as.character(items$term), items$beta))
})

test_that("the default check counts each customer's different items", {
  check <- bayesplot::pp_check(example_topics, ndraws = 5)
  expect_draws(check)
  variety <- c(tapply(baskets$item, baskets$customer, function(x) length(unique(x))))
  expect_equal(sort(check$data$value[check$data$is_y]), sort(unname(variety)))
  expect_near(mean(check$data$value[!check$data$is_y]) / mean(variety), 1, 0.05)
})
