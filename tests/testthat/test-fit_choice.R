tastes <- cbind(rep(c(-2, 0), c(40, 20)), rep(c(0, 2), c(40, 20)))
trips <- withr::with_seed(1, choice_data(tastes, 6))
trips$income <- trips$id %% 5
trips$set <- paste(trips$id, trips$trip)
classes <- fit_choice(chosen ~ price + display, trips, ~trip, k = 2, group = ~id, seed = 1)

# Each row's probability in each class, under one draw.
class_probabilities <- function(draw, rows) {
  sapply(1:2, function(k) {
    slopes <- draw[sprintf(c("b_price[%d]", "b_display[%d]"), k)]
    softmax_within(slopes[1] * rows$price + slopes[2] * rows$display, rows$id, rows$trip)
  })
}

test_that("one class is the conditional logit", {
  skip_if_not_installed("survival")
  fit <- fit_choice(chosen ~ price + brand * income, trips, ~set, seed = 1)
  x <- model.matrix(~ price + brand * income, trips)[, -c(1, 6)]
  strata <- survival::strata
  peer <- survival::coxph(survival::Surv(rep(1, nrow(x)), trips$chosen) ~ x + strata(trips$set))
  expect_equal(names(coef(fit)), paste0("b_", colnames(x)))
  expect_near(logLik(fit), c(logLik(peer)), 1e-3)
  expect_near(coef(fit), coef(peer), 0.2 * sqrt(diag(vcov(peer))))
  expect_equal(c(nobs(fit), nrow(loo(fit)$pointwise)), c(360, 360))
})

test_that("classes, their likelihood and their predictions are those worked by hand", {
  expect_converged(classes)
  expect_gt(coef(classes)[["weight[1]"]], 0.5)
  expect_lt(coef(classes)[["b_price[1]"]], -1.5)
  draw <- as.matrix(classes)[7, ]
  weight <- draw[c("weight[1]", "weight[2]")]
  p <- class_probabilities(draw, trips)
  joint <- exp(rowsum(log(p) * trips$chosen, trips$id)) * rep(weight, each = 60)
  expect_equal(c(log_lik(classes, draw_ids = 7)), unname(log(rowSums(joint))))
  expect_equal(c(posterior_epred(classes, draw_ids = 7)), drop(p %*% weight))
  shelf <- data.frame(id = 1, trip = 1, price = c(0, 1, 1), display = c(0, 0, 1))
  on_shelf <- class_probabilities(draw, shelf)
  expect_equal(predict(classes, shelf[3:4], draw_ids = 7)$estimate, drop(on_shelf %*% weight))
  expect_equal(
    predict(classes, shelf, history = trips[trips$id <= 2, ], draw_ids = 7)$estimate,
    drop(on_shelf %*% proportions(joint[1, ]))
  )
})

test_that("a replicate chooses once in each set, as often as it should", {
  replicates <- posterior_predict(classes)
  expect_true(all(rowsum(t(replicates), trips$set) == 1))
  expect_near(colMeans(replicates), colMeans(posterior_epred(classes)), 0.04)
})

test_that("the order of the rows, and the coding of the choice, change nothing", {
  shuffled <- withr::with_seed(1, trips[sample(nrow(trips)), ])
  shuffled$chosen <- factor(shuffled$chosen, labels = c("no", "yes"))
  again <- update(classes, data = shuffled)
  expect_near(logLik(again), logLik(classes), 1e-3)
  expect_near(fitted(again), fitted(classes)[as.integer(rownames(shuffled))], 0.02)
})

test_that("a set that is wrong is named, and one with a hole is left out whole", {
  fit <- function(data, formula = chosen ~ price) {
    quick(fit_choice, formula, data, ~trip, group = ~id)
  }
  wrong <- function(value) transform(trips, chosen = ifelse(id == 7 & trip == 3, value, chosen))
  expect_refusal(fit(wrong(FALSE)), "chosen has 0 where id = 7, trip = 3")
  expect_refusal(fit(wrong(TRUE)), "chosen has [2-4] where id = 7, trip = 3")
  expect_refusal(fit_choice(chosen ~ price, trips, ~trip), "has 60 where trip = 1.*group")
  expect_refusal(fit(trips, chosen ~ price + income), "income is the same for all alternatives")
  expect_refusal(fit(trips, chosen ~ price + (1 | id)), "An intercept is the same")
  holed <- fit(transform(trips, price = replace(price, 1, NA)))
  expect_equal(nobs(holed), 359)
  expect_equal(is.na(fitted(holed)), trips$set == "1 1")
})

test_that("customers' own coefficients make their predictions, and a history tells them", {
  formula <- chosen ~ price + display + (price + display | id)
  fit <- fit_choice(formula, trips, ~trip, seed = 1)
  expect_converged(fit)
  draws <- as.matrix(fit)
  own <- function(x) draws[7, paste0("b_", x)] + draws[7, sprintf("r_id[%d,%s]", trips$id, x)]
  utility <- unname(own("price") * trips$price + own("display") * trips$display)
  expect_equal(c(posterior_epred(fit, draw_ids = 7)), softmax_within(utility, trips$set))
  shelf <- data.frame(id = 45, trip = 1, price = c(0, 1), display = c(0, 1))
  past <- transform(trips[trips$id == 45, ], id = 99)
  told <- posterior_epred(fit, transform(shelf, id = 99), history = past)
  expect_near(colMeans(told), colMeans(posterior_epred(fit, shelf)), 0.02)
})

test_that("a class's profile is what its members choose", {
  profiles <- class_profiles(classes)
  members <- trips[trips$chosen, ]
  observed <- tapply(members$price, members$id > 40, mean)
  expect_near(profiles$estimate[profiles$variable == "price"], observed, 0.15)
})

test_that("every verb works on choices", {
  fits <- list(
    quick(fit_choice, chosen ~ price, trips, ~set, k = 2, mixing = ~income, shared = ~brand),
    quick(fit_choice, chosen ~ price + (price | id), trips, ~trip, k = 2, group = ~id)
  )
  for (fit in fits) {
    new <- trips[trips$id == 2, ]
    numbers <- quietly(c(
      unlist(predict(fit, new, "prob")),
      residuals(fit, "quantile"),
      log_lik(fit, new),
      loo(fit)$estimates,
      kfold(fit, K = 2)$estimates,
      log_evidence(fit),
      membership(fit)$p_1,
      membership(fit, new[c("id", "income")])$p_1,
      augment(fit, newdata = new)$.fitted,
      class_profiles(fit)$upper,
      class_profiles(fit, ~income, trips)$upper,
      choose_k(fit, 1:2)$elpd
    ))
    expect_true(all(is.finite(numbers)))
    expect_match(printed(fit), "logit mixture of 2 components, fitted to 360 choices")
    expect_draws(plot(fit))
    expect_draws(plot_model(fit))
    expect_draws(bayesplot::pp_check(fit))
  }
})
