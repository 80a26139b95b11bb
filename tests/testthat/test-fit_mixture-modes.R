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

test_that("every seed finds the best way to share eight clusters among fewer components", {
  skip_on_cran()
  set.seed(1)
  cluster <- sample(8, 1000, TRUE)
  y <- matrix(rnorm(40, 0, 5), 8)[cluster, ] + matrix(rnorm(5000), 1000)
  splits <- as.matrix(expand.grid(c(list(1), rep(list(1:2), 7))))[-1, ]
  class_term <- function(rows, shape) {
    n <- sum(rows)
    spread <- log(det(shape(cov(y[rows, ]) * (n - 1) / n)))
    n * log(n / 1000) - n / 2 * (spread + 5 + 5 * log(2 * pi))
  }
  for (covariance in c("full", "diagonal")) {
    shape <- if (covariance == "full") identity else function(x) diag(diag(x))
    best <- max(apply(splits, 1, function(z) {
      class_term(z[cluster] == 1, shape) + class_term(z[cluster] == 2, shape)
    }))
    for (seed in 1:8) {
      fit <- quietly(fit_mixture(y, family = "gaussian", covariance = covariance, seed = seed))
      expect_gt(as.numeric(logLik(fit)), best - 0.5)
    }
  }
})

test_that("many equal modes all count in the evidence", {
  kinds <- diag(7) * 6 + 1
  class_term <- function(inside) {
    n <- 30 * sum(inside)
    total <- 30 * colSums(kinds[inside, , drop = FALSE])
    lgamma(4 + n) - lgamma(4) + sum(lgamma(2 + total) - (2 + total) * log(1 + n))
  }
  splits <- as.matrix(expand.grid(rep(list(1:2), 7)))
  # The splits that keep each kind of row together give a lower bound.
  bound <- log_sum_exp(apply(splits, 1, function(z) class_term(z == 1) + class_term(z == 2))) +
    lgamma(8) - lgamma(218) - 30 * sum(lfactorial(kinds))
  prior <- c(lambda ~ gamma(2, 1), weight ~ dirichlet(4))
  fit <- quietly(fit_mixture(kinds[rep(1:7, 30), ], prior = prior, seed = 1))
  expect_gt(log_evidence(fit)[["estimate"]], bound - 0.3)
})

test_that("a spike inside a hump is found in large data", {
  set.seed(1)
  class <- sample(3, 10000, TRUE, c(0.6, 0.39, 0.01))
  y <- rnorm(10000, c(0, 8, 1)[class], c(1, 1, 0.005)[class])
  for (seed in 1:3) {
    fit <- fit_mixture(y, k = 3, family = "gaussian", seed = seed)
    expect_near(coef(fit)[c("mu[2]", "sigma[2]")], c(1, 0.005), 0.002)
  }
})

test_that("a thin slab of one measurement is found, as the diamonds of one carat are", {
  set.seed(1)
  gems <- with(ggplot2::diamonds[sample(53940, 4000), ], cbind(log(price), log(carat), depth))
  for (seed in 1:6) {
    fit <- quick(fit_mixture, gems[sample(4000), ], k = 3, family = "gaussian")
    expect_near(coef(fit)[c("mu[3,2]", "sigma[3,2]")], c(0.01, 0.01), 0.01)
  }
})

test_that("a search that begins on a sample still finds a class of one row in two thousand", {
  skip_on_cran()
  set.seed(1)
  class <- sample(3, 60000, TRUE, c(0.6, 0.3995, 0.0005))
  y <- matrix(rnorm(6 * 60000, c(0, 2, -9)[class]), ncol = 6)
  fit <- quick(fit_mixture, y, k = 3, family = "gaussian", covariance = "diagonal")
  expect_near(coef(fit)[sprintf("mu[%d,1]", 1:3)], c(0, 2, -9), c(0.05, 0.05, 1))
})

test_that("the stated Monte Carlo error matches the spread over seeds", {
  skip_on_cran()
  runs <- vapply(1:30, FUN.VALUE = numeric(2), function(seed) {
    fit <- quietly(fit_mixture(galaxies(), k = 3, family = "gaussian", seed = seed))
    draws <- as.array(fit, variable = "mu[2]")[, , 1]
    c(mean(draws), posterior::mcse_mean(draws))
  })
  expect_near(log(sd(runs[1, ]) / sqrt(mean(runs[2, ]^2))), 0, log(1.5))
})
