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
    fit <- fit_lda(
      item ~ customer,
      data,
      k = k,
      items = 1:4,
      alpha = alpha,
      beta = beta,
      iter_sampling = 5000,
      seed = 1
    )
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
  expect_equal(max(fit_lda(item ~ customer, baskets, k = 1, method = "vb", seed = 1)$elbo), exact)
})

test_that("unlike topics are reported, and never averaged", {
  simulated <- simulate_lda(300, 200, 12, alpha = 0.05, beta = 0.02, sizes = 60, seed = 1)
  expect_warning(
    fit <- fit_lda(
      item ~ customer,
      simulated$data,
      k = 5,
      alpha = 0.05,
      iter_warmup = 100,
      iter_sampling = 100,
      steps_per_draw = 1,
      seed = 1
    ),
    "different topics"
  )
  expect_match(printed(fit), "All chains share")
  best <- which.max(colMeans(as.array(fit)[, , "lp__"]))
  expect_equal(summary(fit)$mean, unname(colMeans(as.array(fit)[, best, ])))
})
