test_that("intervals and R-squared equal those of rstantools' matrix methods", {
  draws <- as.matrix(shop_mixture)[, names(coef(shop_mixture))]
  expect_equal(
    posterior_interval(shop_mixture, 0.8),
    posterior_interval(draws, 0.8),
    ignore_attr = TRUE
  )
  expect_equal(dimnames(posterior_interval(shop_zip, variable = "zi"))[[2]], c("5%", "95%"))
  fit <- fit_mixture(waiting ~ eruptions, faithful, k = 1, family = "gaussian", seed = 1)
  new <- data.frame(eruptions = c(2, 4))
  peer <- predict(lm(waiting ~ eruptions, faithful), new, interval = "prediction", level = 0.8)
  expect_near(withr::with_seed(1, predictive_interval(fit, 0.8, new)), peer[, -1], 0.7)
  expect_equal(bayes_R2(shop_mixture), bayes_R2(posterior_epred(shop_mixture), shops$n_buy))
  weighted <- quick(fit_zip, count ~ price, visits, weights = id %% 3)
  rows <- rep(1:60, visits$id %% 3)
  expect_equal(bayes_R2(weighted), bayes_R2(posterior_epred(weighted)[, rows], visits$count[rows]))
})

test_that("loo_pit() equals the exact leave-one-out probabilities", {
  set.seed(1)
  y <- rnorm(40)
  fit <- fit_mixture(y, k = 1, family = "gaussian", seed = 1)
  # Under flat priors these are the t probabilities of the studentised residuals.
  expect_near(quietly(loo_pit(fit)), pt(rstudent(lm(y ~ 1)), 38), 0.02)

  counts <- rpois(300, 2)
  pit <- loo_pit(fit_mixture(counts, k = 1, prior = lambda ~ gamma(2, 1), seed = 1))
  at_most <- function(y) pnbinom(y, 2 + sum(counts) - counts, 300 / 301)
  place <- (pit - at_most(counts - 1)) / (at_most(counts) - at_most(counts - 1))
  expect_near(place, 0.5, 0.52)
  expect_gt(ks.test(place, "punif")$p.value, 0.001)
})

test_that("with groups, loo_pit() leaves out the row's whole group", {
  set.seed(1)
  data <- data.frame(y = rnorm(120), id = sample(40, 120, TRUE))
  fit <- quietly(fit_mixture(y ~ 1, data, k = 1, family = "gaussian", group = ~id, seed = 1))
  exact <- vapply(1:120, function(i) {
    rest <- data$y[data$id != data$id[i]]
    pt((data$y[i] - mean(rest)) / sd(rest) / sqrt(1 + 1 / length(rest)), length(rest) - 1)
  }, 0)
  expect_near(quietly(loo_pit(fit)), exact, 0.01)
})
