test_that("one multivariate normal agrees with a plain Metropolis sampler", {
  y <- as.matrix(iris[1:20, c(1, 2, 3)])
  prior <- c(mu ~ normal(3, 3), sigma ~ lognormal(-1, 1), rho ~ lkj(3))
  fit <- fit_mixture(y, k = 1, family = "gaussian", prior = prior, seed = 1)
  log_lik_of <- function(x) {
    correlation <- diag(3)
    correlation[upper.tri(correlation)] <- x[7:9]
    root <- tryCatch(chol(correlation), error = function(e) NULL)
    if (is.null(root) || any(x[4:6] <= 0)) {
      return(list(rows = -Inf, determinant = 0))
    }
    z <- backsolve(root, (t(y) - x[1:3]) / x[4:6], transpose = TRUE)
    list(
      rows = colSums(dnorm(z, log = TRUE)) - sum(log(diag(root) * x[4:6])),
      determinant = prod(diag(root))^2
    )
  }
  target <- function(x) {
    at <- log_lik_of(x)
    sum(
      at$rows,
      dnorm(x[1:3], 3, 3, log = TRUE),
      dlnorm(x[4:6], -1, 1, log = TRUE),
      2 * log(at$determinant)
    )
  }
  draws <- as.matrix(fit)[, 1:9]
  expect_equal(log_lik(fit)[1, ], unname(log_lik_of(draws[1, ])$rows))
  set.seed(1)
  step <- 0.7 * chol(stats::cov(draws))
  x <- colMeans(draws)
  height <- target(x)
  chain <- t(vapply(
    1:60000,
    function(i) {
      proposal <- x + drop(rnorm(9) %*% step)
      proposed <- target(proposal)
      if (log(runif(1)) < proposed - height) {
        x <<- proposal
        height <<- proposed
      }
      x
    },
    numeric(9)
  ))
  error <- sqrt(apply(chain, 2, posterior::mcse_mean)^2 + apply(draws, 2, posterior::mcse_mean)^2)
  expect_near(colMeans(draws), colMeans(chain), 4 * error)
  replicates <- posterior_predict(fit, iris[rep(1, 50000), ], draw_ids = 1)[1, , ]
  expect_near(cor(replicates)[upper.tri(diag(3))], draws[1, 7:9], 0.02)
})

test_that("the LKJ prior is normalised", {
  y <- cbind(c(0.1, 0.9, -0.5, 1.4, 0.3), c(0.4, 1.1, -0.9, 0.7, -0.2), c(1, 0.2, -0.3, 0.6, -1.2))
  fit <- quick(
    fit_mixture,
    y,
    k = 1,
    family = "gaussian",
    prior = c(mu ~ normal(0, 1), sigma ~ exponential(1), rho ~ lkj(1))
  )
  draws <- as.matrix(fit)
  # Three correlations fill a volume of pi^2 / 2.
  expect_equal(
    draws[, "lprior"],
    rowSums(dnorm(draws[, 1:3], log = TRUE) - draws[, 4:6]) - log(pi^2 / 2)
  )
})

test_that("iris and the diabetes data are classed as well as by mclust", {
  diabetes <- public_data("diabetes", "mclust")
  withr::local_package("mclust")
  for (case in list(list(iris[1:4], iris$Species), list(diabetes[-1], diabetes$class))) {
    fit <- fit_mixture(case[[1]], k = 3, family = "gaussian", seed = 1)
    expect_converged(fit)
    expect_false(is.unsorted(-coef(fit)[paste0("weight[", 1:3, "]")]))
    errors <- function(classes) length(mclust::classError(classes, case[[2]])$misclassified)
    peer <- mclust::Mclust(case[[1]], 3, "VVV", verbose = FALSE)
    expect_lte(errors(membership(fit)$class), errors(peer$classification) + 2)
  }
})

test_that("every covariance has its variables and verbs", {
  for (covariance in c("full", "shared", "diagonal")) {
    fit <- quick(
      fit_mixture,
      cbind(eruptions, waiting) ~ 1,
      faithful,
      family = "gaussian",
      covariance = covariance
    )
    expect_equal("rho[2,1,2]" %in% names(coef(fit)), covariance != "diagonal")
    expect_equal(coef(fit)[["sigma[1,2]"]] == coef(fit)[["sigma[2,2]"]], covariance == "shared")
    expect_equal(dim(posterior_predict(fit, ndraws = 3)), c(3, 272, 2))
    expect_equal(posterior_epred(fit, resp = "waiting"), posterior_epred(fit)[, , 2])
    expect_near(colMeans(residuals(fit)), 0, c(0.05, 0.5))
    expect_equal(predict(fit, resp = 2)$estimate, predict(fit)$estimate.waiting)
    expect_draws(plot(fit))
  }
})

test_that("several counts are independent within a class", {
  set.seed(1)
  data <- data.frame(a = rpois(200, c(1, 8)), b = rpois(200, c(9, 2)))
  fit <- quick(fit_mixture, cbind(a, b) ~ 1, data, family = "negbin")
  x <- as.matrix(fit)[1, ]
  part <- function(k) {
    density <- function(j) {
      dnbinom(data[[j]], x[sprintf("shape[%d,%d]", k, j)], mu = x[sprintf("mu[%d,%d]", k, j)])
    }
    x[[sprintf("weight[%d]", k)]] * density(1) * density(2)
  }
  expect_equal(log_lik(fit)[1, ], log(part(1) + part(2)))
  expect_draws(plot(fit))
})

test_that("measurements without a covariance are refused by name", {
  data <- transform(iris[1:4], same = 1, copy = 2 * Sepal.Width)
  expect_refusal(
    fit_mixture(cbind(Sepal.Width, same) ~ 1, data, family = "gaussian"),
    "same is constant"
  )
  expect_refusal(fit_mixture(data[-5], family = "gaussian"), "copy duplicates")
  expect_refusal(
    fit_mixture(iris[1:3, 1:4], family = "gaussian"),
    "4 measurements .* 3 distinct rows"
  )
})

test_that("small clusters of five measurements have each the posterior of a cluster alone", {
  set.seed(1)
  class <- rep(1:2, c(70, 50))
  y <- matrix(rnorm(600), 120) %*% chol(0.5 * diag(5) + 0.5) + 30 * (class == 2)
  prior <- c(mu ~ normal(0, 40), sigma ~ lognormal(0, 1), rho ~ lkj(2))
  fit <- fit_mixture(y, family = "gaussian", prior = prior, seed = 1)
  expect_mean(fit, "weight[1]", (70 + 1) / (120 + 2))
  # A shared covariance is sampled in other coordinates, and with one component is the same model.
  alone <- y[class == 2, ]
  alone <- fit_mixture(alone, k = 1, family = "gaussian", covariance = "shared", prior = prior)
  ours <- summary(fit)[grep("^(mu|sigma|rho)\\[2,", summary(fit)$variable), ]
  other <- summary(alone)[1:20, ]
  error <- other$sd * sqrt(1 / ours$ess_tail + 1 / other$ess_tail)
  expect_near(ours$mean, other$mean, 4 * error)
  expect_near(ours$sd, other$sd, 4 * error)
})

test_that("a spare component in five dimensions keeps the widths that its prior allows", {
  for (seed in 1:3) {
    set.seed(seed)
    centres <- matrix(rnorm(15, sd = 4), 3)
    y <- matrix(rnorm(1000), 200) %*% chol(0.5 * diag(5) + 0.5)
    y <- y + centres[sample(3, 200, replace = TRUE), ]
    fit <- quick(fit_mixture, y, k = 4, family = "gaussian", iter_warmup = 20)
    expect_lt(max(summary(fit, variable = "sigma")$median), 10)
  }
})

test_that("a fourth component that three clusters leave empty is called spare", {
  set.seed(1)
  y <- matrix(rnorm(1000), 200) + outer(rep_len(1:3, 200), c(5, -5, 2, 5, -5))
  expect_message(fit_mixture(y, k = 4, family = "gaussian", seed = 1), "fewer than 4 components")
})

test_that("a prior that forbids the clusters' own centres is not overruled by the search", {
  set.seed(1)
  centres <- cbind(c(-12, 0, 12), c(-6, 8, 6))
  y <- centres[rep(1:3, 100), ] + rnorm(600, sd = 0.3)
  fit <- quietly(fit_mixture(y, k = 3, family = "gaussian", prior = c(mu ~ normal(0, 0.5))))
  # The log posterior with a component on each cluster is at most about this.
  noise <- dnorm(y - centres[rep(1:3, 100), ], 0, 0.3, log = TRUE)
  on_centres <- sum(dnorm(centres, 0, 0.5, log = TRUE), noise) - 300 * log(3)
  expect_gt(mean(rowSums(log_lik(fit)) + as.matrix(fit)[, "lprior"]), on_centres + 50)
})
