test_that("a large table gets fewer draws, evenly from each chain and each height", {
  withr::local_options(mazeru.budget = 200 * nrow(shop_zip$table$y))
  expect_message(classes <- membership(shop_zip), "200 of the 4,000 draws")
  ids <- draws_within_budget(shop_zip, nrow(shop_zip$table$y))
  expect_equal(tabulate((ids - 1) %/% 1000 + 1), rep(50, 4))
  heights <- as.data.frame(shop_zip)$lp__
  expect_near(mean(heights[ids]), mean(heights), 0.3 * sd(heights) / sqrt(200))
  expect_equal(classes, membership(shop_zip, draw_ids = ids))
  expect_no_message(membership(shop_zip, ndraws = 1000))
  withr::local_options(mazeru.budget = "none")
  expect_refusal(predict(shop_zip), "mazeru.budget")
})

test_that("predictions from fewer draws have the error that the note states", {
  rows <- data.frame(price = seq(0.5, 1.5, 0.02), old = "no")
  draws <- posterior_epred(shop_zip, rows)
  withr::local_options(mazeru.budget = 200 * nrow(rows))
  expect_message(thinned <- fitted(shop_zip, rows), "by about 0.09 ")
  errors <- (thinned - apply(draws, 2, median)) / apply(draws, 2, sd)
  expect_gt(max(abs(errors)), 0)
  expect_lt(max(abs(errors)), 3 * 0.09)
})

test_that("loo and waic give influential units all draws, and are within the error stated", {
  withr::local_seed(1)
  rows <- data.frame(id = 1:1500, x = c(12, rnorm(2999)))
  rows$y <- c(5, rows$x[-1] + rnorm(2999))
  for (group in list(NULL, ~id)) {
    fit <- quietly(fit_mixture(y ~ x, rows, k = 1, family = "gaussian", group = group, seed = 1))
    stated <- NULL
    for (criterion in c(loo, waic)) {
      exact <- quietly(criterion(fit))
      withr::with_options(list(mazeru.budget = 6e5), {
        expect_message(thinned <- suppressWarnings(criterion(fit)), "200 of .* influential")
      })
      same <- thinned$pointwise[, 1] == exact$pointwise[, 1]
      expect_true(same[1] && mean(same) < 0.1)
      stated <- stated %||% sqrt(sum(thinned$pointwise[!same, "mcse_elpd_loo"]^2))
      expect_near(thinned$estimates[1:2, 1], exact$estimates[1:2, 1], 4 * stated)
    }
  }
})

test_that("rows that differ only in their responses are predicted once, and alike", {
  fit <- quick(fit_mixture, cbind(price, count) ~ shop, visits, family = c("gaussian", "poisson"))
  expect_length(without_repeated_designs(fit$table)$frequency, 3)
  expect_equal(fitted(fit), apply(posterior_epred(fit), 2:3, median), ignore_attr = TRUE)
})
