loyalty <- quick(fit_mixture, yes ~ price, visits, family = "binomial", group = ~id, mixing = ~age)
past <- data.frame(id = c(rep("new", 9), "3"), age = 30, price = 1:10 / 10, yes = c(rep(0, 9), 1))
offers <- data.frame(id = c("3", "prospect", "new", "new", NA), age = 30, price = c(1, 1, 1, 0, 1))

test_that("predictions from a history equal those worked by hand", {
  b <- as.matrix(loyalty)
  chance <- function(price, k) {
    plogis(b[, sprintf("b_Intercept[%d]", k)] + b[, sprintf("b_price[%d]", k)] %o% price)
  }
  by_hand <- function(id, price) {
    rows <- past[past$id == id, ]
    log_lik <- function(k) {
      colSums(matrix(dbinom(rows$yes, 1, t(chance(rows$price, k)), log = TRUE), ncol = nrow(b)))
    }
    odds <- b[, "b_mixing_Intercept[2]"] + 30 * b[, "b_mixing_age[2]"]
    second <- plogis(if (nrow(rows) > 0) odds + log_lik(2) - log_lik(1) else odds)
    c((1 - second) * chance(price, 1) + second * chance(price, 2))
  }
  expected <- unname(cbind(mapply(by_hand, offers$id[1:4], offers$price[1:4]), NA))
  expect_equal(posterior_epred(loyalty, offers, history = past), expected)
  expect_equal(predict(loyalty, offers, history = past)$estimate, apply(expected, 2, median))
  expect_equal(predict(loyalty, offers, "prob", history = past)$`1`, colMeans(expected))
  withr::local_seed(1)
  replicates <- posterior_predict(loyalty, offers, draw_ids = rep(1:100, 200), history = past)
  expect_near(colMeans(replicates)[1:4], colMeans(expected)[1:4], 4 * 0.5 / sqrt(2e4))
})

test_that("the fitted rows as a history give the conditional predictions", {
  visits$times <- rep(1:4, 15)
  visits$count[visits$id < 5] <- 0
  visits$other <- rev(visits$count)
  fits <- list(
    quick(fit_zip, count ~ price, visits, k = 2, group = ~id, zi_level = "group"),
    quick(fit_hurdle, count ~ price, visits, k = 2, group = ~id),
    quietly(fit_mixture(count ~ 1, visits, group = ~id, weights = times, iter_sampling = 20)),
    quick(fit_mixture, cbind(count, other) ~ 1, visits, group = ~id)
  )
  for (fit in fits) {
    expect_equal(predict(fit, history = visits), predict(fit, conditional = TRUE))
    expect_equal(membership(fit, visits), membership(fit))
  }
  # A missing cell is told by the history and by the rest of its row.
  row <- data.frame(id = 1, count = 2, other = NA)
  earlier <- data.frame(id = 1, count = 3, other = 4)
  expect_equal(
    fitted(fits[[4]], row, history = earlier)[1, 2],
    fitted(fits[[4]], rbind(row, earlier))[1, 2]
  )
})

test_that("a large history is scored in lots, with the same result", {
  withr::local_seed(1)
  many <- data.frame(id = sample(3e4, 2.4e5, TRUE), age = 30, price = runif(2.4e5), yes = 0:1)
  new <- data.frame(id = c(sample(3e4), NA, 0), age = 30, price = 0.5)
  some <- c(1:20, 30001:30002)
  scores <- predict(loyalty, new, history = many, draw_ids = 1:5, prob = 0.5)
  few <- many[many$id %in% new$id[some], ]
  expect_equal(
    take_rows(scores, some),
    predict(loyalty, new[some, ], history = few, draw_ids = 1:5, prob = 0.5)
  )
})

test_that("a history that cannot be used is refused, and one that says nothing is noted", {
  scores <- function(...) predict(loyalty, offers, ...)
  expect_refusal(predict(example_fit, history = sweets), "needs a fit with `group`")
  expect_refusal(scores(history = past[-4]), "`history` needs the column yes")
  expect_refusal(predict(loyalty, offers[-1], history = past), "`newdata` needs the column id")
  expect_refusal(scores(history = past, conditional = TRUE), "not both")
  expect_refusal(scores(history = past, component = 1), "infers the class")
  expect_refusal(scores(history = transform(past, age = 31)), "age is in `mixing`.*\"3\"")
  expect_message(fresh <- scores(history = past[0, ]), "all count as new")
  expect_equal(fresh, scores())
  expect_message(scores(history = transform(past, yes = c(NA, yes[-1]))), "Left out 1 row")
})
