test_that("known classes give the evidence and the posterior that enumeration gives", {
  data <- data.frame(y = c(9, 0, 2, 1, 3, 7, 1), segment = c("b", "a", rep(NA, 5)))
  classes <- as.matrix(expand.grid(c(list(2, 1), rep(list(1:4), 5))))
  alpha <- c(3, 1, 0.8, 0.8)
  shape <- c(4, 1.5, 1.5, 1.5)
  size <- sapply(1:4, function(k) rowSums(classes == k))
  total <- sapply(1:4, function(k) (classes == k) %*% data$y)
  terms <- colSums(
    lgamma(alpha + t(size)) - lgamma(alpha) + shape * log(0.3) - lgamma(shape) +
      lgamma(shape + t(total)) - (shape + t(total)) * log(0.3 + t(size))
  )
  prior <- c(lambda ~ gamma(1.5, 0.3), lambda[1] ~ gamma(4, 0.3), weight ~ dirichlet(alpha))
  fit <- quietly(fit_mixture(y ~ 1, data, k = 4, known = ~segment, prior = prior, seed = 1))
  expect_converged(fit)
  expect_evidence(
    fit,
    log_sum_exp(terms) + lgamma(sum(alpha)) - lgamma(sum(alpha) + 7) - sum(lfactorial(data$y))
  )
  rates <- t((shape + t(total)) / (0.3 + t(size)))
  expect_mean(fit, c("lambda[1]", "lambda[2]"), drop(proportions(exp(terms)) %*% rates)[1:2])
  expect_equal(prior_summary(fit)$variable[1:2], c("lambda", "lambda[1]"))
})

test_that("a label that could be either cluster's gives each its true share", {
  y <- c(rep(c(1, 2, 3), 30), rep(c(38, 40, 42), 30), 13)
  data <- data.frame(y, segment = c(rep(NA, 180), "odd"))
  prior <- c(lambda ~ gamma(1, 0.1), weight ~ dirichlet(1))
  term <- function(y) lgamma(1 + sum(y)) - (1 + sum(y)) * log(0.1 + length(y))
  odds <- term(y[c(1:90, 181)]) + term(y[91:180]) - term(y[1:90]) - term(y[91:181])
  for (seed in 1:3) {
    fit <- fit_mixture(y ~ 1, data, known = ~segment, prior = prior, seed = seed)
    expect_near(mean(as.matrix(fit)[, "lambda[1]"] < 10), plogis(odds), 0.04)
  }
})

surveyed <- transform(sweets, segment = ifelse(n_buy > 4, "heavy", "light"))
surveyed$segment[-seq(20, 1000, 20)] <- c(NA, "")

test_that("the labels name their components in every output", {
  fit <- fit_zip(n_buy ~ 1, surveyed, k = 2, known = ~segment, seed = 1)
  expect_gt(coef(fit)[["lambda[1]"]], coef(fit)[["lambda[2]"]])
  expect_match(printed(fit), "the class of 50 rows. Components: 1 = heavy, 2 = light")
  classes <- membership(fit, data.frame(n_buy = c(12, 12, 0), segment = c(NA, "light", NA)))
  expect_named(classes, c("p_heavy", "p_light", "p_zero", "class"))
  expect_equal(as.character(classes$class), c("heavy", "light", "zero"))
  expect_equal(membership(fit, data.frame(n_buy = 12)), classes[1, ])
  expect_equal(levels(augment(fit)$.class), c("heavy", "light", "zero"))
  expect_equal(tidy(fit)$class, c("heavy", "light", "heavy", "light", NA))
  expect_equal(fitted(fit, component = "light"), fitted(fit, component = 2))
  legend <- ggplot2::ggplot_build(plot(fit))$plot$scales$get_scales("colour")
  expect_equal(legend$get_labels()[1:2], c("heavy", "light"))
  expect_draws(plot_model(fit, hidden = FALSE))
  expect_message(comparison <- choose_k(fit, 1:3), "Left out")
  expect_equal(comparison$k, 2:3)
  expect_refusal(membership(fit, data.frame(n_buy = 1, segment = "mid")), "segment.*mid")
})

test_that("a structural zero of known class has that class's weight", {
  fit <- quick(fit_zip, n_buy ~ 1, surveyed, k = 2, known = ~segment)
  at <- as.list(as.matrix(fit)[7, ])
  expect_equal(
    c(log_lik(fit, data.frame(n_buy = c(0, 3), segment = "light"), draw_ids = 7)),
    log(at$`weight[2]` * (at$zi * c(1, 0) + (1 - at$zi) * dpois(c(0, 3), at$`lambda[2]`)))
  )
})

test_that("one label gives its whole group a class, and bad labels are refused", {
  data <- transform(visits, segment = replace(rep(NA, 60), 1:2, c(20, 10)))
  known <- function(data, ...) quick(fit_mixture, count ~ 1, data, known = ~segment, ...)
  expect_equal(as.character(membership(known(data, group = ~id))$class[1:2]), c("20", "10"))
  data$segment[21] <- 10
  expect_refusal(known(data, group = ~id), "segment must give each group one class.*id is \"1\"")
  expect_refusal(known(transform(data, segment = shop)), "segment has 3 labels.*k` is 2")
  expect_refusal(known(data, k = 3, prior = lambda[3] ~ gamma(1, 1)), "Only the 2 components")
  expect_refusal(known(data, k = 4, prior = weight ~ dirichlet(1:4)), "symmetric")
})
