test_that("a corpus small enough to enumerate has its exact posterior", {
  data <- data.frame(customer = c(1, 1, 1, 2, 2, 3), item = c(1, 1, 2, 2, 3, 3))
  beta <- c(0.5, 0.3, 0.8, 0.4)
  for (alpha in list(c(0.7, 0.7), c(0.3, 1.5, 0.3))) {
    k <- length(alpha)
    log_dirichlet <- function(x) sum(lgamma(x)) - lgamma(sum(x))
    terms <- apply(expand.grid(rep(list(seq_len(k)), 6)), 1, function(z) {
      theta <- t(t(table(data$customer, factor(z, seq_len(k)))) + alpha)
      phi <- t(t(table(factor(z, seq_len(k)), factor(data$item, 1:4))) + beta)
      lp <- sum(apply(theta, 1, log_dirichlet), apply(phi, 1, log_dirichlet)) -
        3 * log_dirichlet(alpha) -
        k * log_dirichlet(beta)
      c(lp, (proportions(theta, 1) %*% proportions(phi, 1))[1, 3], proportions(theta, 1)[1, 2])
    })
    exact <- quadrature(terms[1, ], 1)
    fit <- quietly(fit_lda(
      item ~ customer,
      data,
      k = k,
      items = 1:4,
      alpha = alpha,
      beta = beta,
      iter_sampling = 5000,
      seed = 1
    ))
    expect_mean(fit, "lp__", exact$mean(terms[1, ]))
    chance <- exp(log_lik(fit, data.frame(customer = 1, item = 3)))
    expect_near(mean(chance), exact$mean(terms[2, ]), 4 * posterior::mcse_mean(chance))
    if (k == 3) expect_mean(fit, "theta[1,2]", exact$mean(terms[3, ]))
  }
})

test_that("with many topics, two purchases share one as often as they should", {
  for (k in c(16, 20, 40)) {
    fit <- quietly(fit_lda(
      matrix(c(2, 0), 1),
      k = k,
      alpha = 0.2,
      beta = 0.1,
      iter_sampling = 5000,
      steps_per_draw = 1,
      seed = 1
    ))
    together <- 1.2 * 1.1 / 1.2
    lp <- as.matrix(fit)[, "lp__"]
    expect_near(mean(lp > mean(range(lp))), together / (together + (k - 1) * 0.2 * 0.5), 0.015)
  }
})

test_that("simulated topics are recovered by both methods, and the ELBO never falls", {
  simulated <- simulate_lda(200, 60, 4, alpha = 0.3, beta = 0.1, sizes = 50, seed = 1)
  for (method in c("gibbs", "vb")) {
    fit <- quietly(fit_lda(
      item ~ customer,
      simulated$data,
      k = 4,
      items = 1:60,
      alpha = 0.3,
      method = method,
      iter_sampling = 100,
      seed = 1
    ))
    overlap <- apply(matrix(tidy(fit)$beta, 4), 1, function(topic) {
      colSums(pmin(t(simulated$phi), topic))
    })
    expect_gt(min(apply(overlap, 1, max)), 0.93)
  }
  expect_gt(length(fit$elbo), 5)
  expect_gte(min(diff(fit$elbo)), 0)
  expect_true(all(is.na(summary(fit)[c("rhat", "ess_bulk", "ess_tail")])))
  expect_match(printed(fit), "approximate")
  expect_draws(plot(fit, "elbo"))
})

test_that("with one topic the ELBO is the exact evidence", {
  counts <- table(baskets$item)
  exact <- sum(lgamma(counts + 0.1) - lgamma(0.1)) - lgamma(sum(counts + 0.1)) + lgamma(3.2)
  fit <- fit_lda(item ~ customer, baskets, k = 1, beta = 0.1, method = "vb", seed = 1)
  expect_equal(max(fit$elbo), exact)
})

test_that("chains that disagree go on from the best, so that all describe one set of topics", {
  simulated <- simulate_lda(300, 200, 12, alpha = 0.05, beta = 0.02, sizes = 60, seed = 1)
  expect_no_warning(
    fit <- fit_lda(
      item ~ customer,
      simulated$data,
      k = 5,
      iter_warmup = 300,
      iter_sampling = 100,
      steps_per_draw = 1,
      seed = 1
    )
  )
  expect_match(printed(fit), "Settled.*best of their searches")
  expect_identical(glance(fit)$converged, NA)
  expect_lt(min(topic_quality(fit)$stability), 0.75)
  by_chain <- colMeans(as.array(fit, variable = "phi"))
  expect_near(t(by_chain), rep(tidy(fit, conf.int = FALSE)$beta, 4), 0.02)
})

test_that("a large corpus is kept as counts, and settles on the topics that made it", {
  simulated <- simulate_lda(600, 1000, 12, alpha = 0.1, beta = 0.02, sizes = 170, seed = 1)
  fit <- expect_silent(fit_lda(item ~ customer, simulated$data, k = 12, items = 1:1000, seed = 1))
  phi <- as_ldavis(fit)$phi
  expect_gt(min(apply(simulated$phi, 1, function(x) max(colSums(pmin(t(phi), x))))), 0.9)
  expect_gt(min(topic_quality(fit)$stability), 0.9)
  expect_near(coef(fit)[c("alpha[1]", "alpha[12]", "beta")] / c(0.1, 0.1, 0.02), 1, 0.3)
  expect_equal(posterior::ndraws(fit), 400)
  expect_lt(length(serialize(fit, NULL)), 8 * 400 * length(fit$means) / 5)
  short <- function(...) update(fit, iter_warmup = 2, iter_sampling = 20, steps_per_draw = 1, ...)
  expect_warning(short(), "still improving")
  expect_warning(short(relabel = "none"), "not matched")
})

test_that("shuffled purchases are said to hold no topics", {
  shuffled <- withr::with_seed(1, transform(baskets, item = sample(item)))
  expect_warning(
    fit <- fit_lda(item ~ customer, shuffled, k = 6, iter_sampling = 200, seed = 1),
    class = "mazeru_no_topics"
  )
  expect_match(printed(fit), "may be noise")
  expect_no_match(printed(fit), "Converged")
  expect_no_match(printed(example_topics), "noise|background")
})

test_that("without relabelling, R-hat fails although lp__ has converged", {
  expect_warning(fit <- update(example_topics, relabel = "none"), "number the topics differently")
  expect_gt(max(summary(fit, "phi")$rhat), 1.5)
  expect_lt(summary(fit, "lp__")$rhat, 1.02)
  expect_refusal(update(fit, method = "vb"), "takes no `relabel`")
})
