test_that("a few wild draws move no estimate", {
  set.seed(1)
  sales <- data.frame(shop = rep(c("a", "b"), each = 40), y = c(rlnorm(40, 7), rep(0, 40)))
  vague <- b ~ normal(0, 10)
  fit <- quietly(fit_hurdle(y ~ shop | shop, sales, family = "lognormal", prior = vague, seed = 1))
  new <- data.frame(shop = c("a", "b"))
  draws <- posterior_epred(fit, new)
  expect_gt(mean(draws[, 2]), mean(draws[, 1]))
  expect_equal(predict(fit, new)$estimate, apply(draws, 2, median))
  expect_lt(fitted(fit, new)[2], 0.2 * fitted(fit, new)[1])
  expect_equal(augment(fit)$.resid, sales$y - fitted(fit))
  expect_equal(predict(fit, new, "prediction")$estimate[2], 0)
})

test_that("a component's replicates, zeros and probabilities follow its own distribution", {
  set.seed(1)
  at <- as.matrix(shop_mixture)[3, ]
  new <- data.frame(price = 1, old = "no")
  for (k in 1:2) {
    rate <- exp(sum(at[sprintf(c("b_Intercept[%d]", "b_price[%d]"), k)]))
    expected <- at[["zi"]] * (0:4 == 0) + (1 - at[["zi"]]) * dpois(0:4, rate)
    ask <- function(...) predict(shop_mixture, new, ..., component = k, draw_ids = 3)
    expect_equal(unlist(ask("prob", at = 0:4)), setNames(expected, 0:4))
    expect_equal(ask("zero")$estimate, expected[1])
    expect_equal(ask(dpar = "lambda")$estimate, rate)
    replicates <- posterior_predict(shop_mixture, new[rep(1, 2e4), ], draw_ids = 3, component = k)
    expect_near(tabulate(replicates + 1, 5) / 2e4, expected, 0.015)
  }
  log_odds <- posterior_linpred(shop_mixture, FALSE, new, draw_ids = 3, dpar = "zi")
  expect_equal(c(log_odds), qlogis(at[["zi"]]))
  heavy <- unlist(simulate(example_fit, 50, component = 2))
  expect_ratio(mean(heavy), coef(example_fit)[["lambda[2]"]], 0.02)
})

test_that("parts that do not exist, or do not go together, are refused", {
  expect_refusal(predict(shop_mixture, component = 3), "from 1 to 2")
  expect_refusal(predict(shop_mixture, dpar = "hu"), "\"zi\"")
  expect_refusal(fitted(shop_mixture, dpar = "mu"), "choose one with `component`")
  expect_refusal(fitted(shop_mixture, component = 1, conditional = TRUE), "infers the class")
  expect_refusal(posterior_predict(shop_zip, dpar = "zi"), "no observations")
  expect_refusal(predict(shop_zip, at = 1), "`at` is for")
  expect_refusal(posterior_epred(shop_zip, re_formula = ~ (1 | id)), "no term of the model")
  expect_refusal(predict(quick(fit_mixture, faithful, family = "gaussian"), type = "prob"), "resp")
})

test_that("each measurement has its own sigma, and each group its own zero part", {
  fit <- quick(fit_mixture, faithful, family = "gaussian")
  expect_equal(
    posterior_epred(fit, faithful[1, ], component = 2, dpar = "sigma")[, 1, ],
    as.matrix(fit)[, c("sigma[2,1]", "sigma[2,2]")],
    ignore_attr = TRUE
  )
  fit <- quick(fit_zip, count ~ price | age, visits, group = ~id, zi_level = "group")
  expect_equal(
    posterior_linpred(fit, dpar = "zi"),
    as.matrix(fit)[, c("b_zi_Intercept", "b_zi_age")] %*% rbind(1, visits$age),
    ignore_attr = TRUE
  )
})

test_that("the probabilities of the counts equal pscl's", {
  fits <- zero_fits()
  rows <- exposures[1:50, ]
  ours <- predict(fits$zip, rows, "prob")
  expect_named(ours, as.character(0:max(exposures$y)))
  expect_near(as.matrix(ours), predict(fits$zeroinfl, rows, "prob"), 0.003)
})

test_that("a categorical response gets a column per level", {
  fit <- quick(fit_mixture, cbind(yes, shop, item) ~ 1, visits, family = "categorical")
  draws <- as.matrix(fit)
  class <- function(k) draws[, sprintf("prob[%d,2,%d]", k, 1:3)]
  mixed <- colMeans(class(1) * draws[, "weight[1]"] + class(2) * draws[, "weight[2]"])
  ours <- predict(fit, visits[1, ], "prob", resp = "shop")
  expect_equal(unlist(ours), setNames(mixed, c("a", "b", "c")))
  expect_equal(
    predict(fit, visits[1, ], "prob", resp = "shop", component = 2, at = "c")$c,
    mean(class(2)[, 3])
  )
})

test_that("conditional probabilities weight the components by the row's membership", {
  rows <- data.frame(n_buy = c(0, 12))
  classes <- as.matrix(membership(example_fit, rows, draw_ids = 1)[1:2])
  masses <- t(sapply(as.matrix(example_fit)[1, 1:2], dpois, x = 0:200))
  expect_equal(
    as.matrix(predict(example_fit, rows, "prob", conditional = TRUE, draw_ids = 1, at = 0:200)),
    classes %*% masses,
    ignore_attr = TRUE
  )
})

test_that("binomial replicates are exact, in the far tail too", {
  set.seed(1)
  fit <- quick(fit_mixture, cbind(wins, n - wins) ~ 1, exposures, k = 1, family = "binomial")
  p <- as.matrix(fit)[1, "prob"]
  for (n in c(3, ceiling(10 / min(p, 1 - p)), 300, 1e9)) {
    y <- c(posterior_predict(fit, data.frame(n = rep(n, 2000)), draw_ids = rep(1, 200)))
    edges <- unique(c(-1, qbinom(c(1e-4, 0.01, 1:9 / 10, 0.99, 0.9999), n, p), n))
    counts <- tabulate(findInterval(y, edges, left.open = TRUE), length(edges) - 1)
    expect_gt(chisq.test(counts, p = diff(pbinom(edges, n, p)))$p.value, 1e-4)
  }
  rare <- data.frame(wins = 1e4, n = 1e6)
  fit <- quick(fit_mixture, cbind(wins, n - wins) ~ 1, rare, k = 1, family = "binomial")
  p <- as.matrix(fit)[1, "prob"]
  n <- ceiling(10.05 / p)
  zeros <- sum(posterior_predict(fit, data.frame(n = rep(n, 4000)), draw_ids = rep(1, 1000)) == 0)
  expect_gt(binom.test(zeros, 4e6, dbinom(0, n, p))$p.value, 1e-4)
})
