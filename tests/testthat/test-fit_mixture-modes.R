test_that("two explanations get their true shares, and are listed", {
  prior <- c(lambda ~ cauchy(0, 10), weight ~ dirichlet(1))
  fit <- fit_mixture(y ~ 1, read.csv(test_path("fixtures/two-modes.csv")), prior = prior, seed = 1)
  expect_converged(fit)
  expect_near(mean(as.matrix(fit)[, "weight[1]"] > 0.5), 0.553, 0.035)
  expect_evidence(fit, -3636.748, 0.001)
  expect_match(printed(fit), "2 distinct modes.*share of posterior 5[2-9]% 4[1-8]%")
  expect_false(grepl("distinct modes", printed(example_fit)))
})

test_that("the galaxies give the known likelihoods and evidence, with an honest standard error", {
  skip_if_not_installed("MASS")
  known <- list(
    list(c(sigma^2 ~ inv_gamma(3, 20), weight ~ dirichlet(1)), -226.79, c(-220.2, -215.7, -212.4)),
    list(c(sigma ~ lognormal(0.5, 1), weight ~ dirichlet(2)), -224.25, c(-214.6, -209.4, -205.9))
  )
  for (case in known) {
    evidence <- vapply(
      1:20,
      function(seed) {
        fit <- fit_mixture(
          galaxies(),
          k = 3,
          family = "gaussian",
          prior = c(mu ~ normal(20, 10), case[[1]]),
          seed = seed
        )
        expect_converged(fit)
        expect_near(
          quantile(rowSums(log_lik(fit)), c(0.05, 0.5, 0.95)),
          case[[3]],
          c(0.9, 0.5, 0.5)
        )
        log_evidence(fit)
      },
      numeric(2)
    )
    expect_near(evidence["estimate", ], case[[2]], 0.1)
    expect_near(log(sd(evidence["estimate", ]) / mean(evidence["se", ])), 0, log(2))
  }
})

test_that("an overfitted mixture has the evidence that enumeration gives", {
  y <- c(1, 0, 2, 9, 3, 7, 1)
  classes <- as.matrix(expand.grid(rep(list(1:4), length(y))))
  terms <- rowSums(sapply(1:4, function(k) {
    size <- rowSums(classes == k)
    total <- drop((classes == k) %*% y)
    lgamma(0.5 + size) -
      lgamma(0.5) +
      1.5 * log(0.3) -
      lgamma(1.5) +
      lgamma(1.5 + total) -
      (1.5 + total) * log(0.3 + size)
  }))
  exact <- log_sum_exp(terms) + lgamma(2) - lgamma(2 + length(y)) - sum(lfactorial(y))
  expect_evidence(
    quietly(fit_mixture(
      y,
      k = 4,
      prior = c(lambda ~ gamma(1.5, 0.3), weight ~ dirichlet(0.5)),
      seed = 1
    )),
    exact
  )
})
