test_that("high correlations do not shrink the widths", {
  set.seed(1)
  y <- matrix(rnorm(250), 50) %*% chol(0.9 + diag(0.1, 5))
  fit <- fit_mixture(y, k = 1, family = "gaussian", seed = 1)
  expect_near(summary(fit, variable = "sigma")$median / apply(y, 2, sd), 1, 0.03)
})

test_that("rotating the measurements changes no class and no evidence", {
  crabs <- public_data("crabs", "MASS")
  truth <- interaction(crabs$sp, crabs$sex)
  for (covariance in c("full", "shared")) {
    fits <- lapply(list(crabs[4:8], prcomp(crabs[4:8])$x), function(y) {
      quietly(fit_mixture(y, k = 4, family = "gaussian", covariance = covariance, seed = 1))
    })
    classes <- lapply(fits, function(fit) membership(fit)$class)
    agreement <- function(a, b) sum(apply(table(a, b), 2, max))
    expect_gt(agreement(classes[[1]], truth), 170)
    expect_gt(agreement(classes[[1]], classes[[2]]), 195)
    expect_near(log_evidence(fits[[1]])[[1]], log_evidence(fits[[2]])[[1]], 0.5)
  }
})

test_that("a cluster may be a thousand times smaller than the others", {
  set.seed(1)
  small <- matrix(rnorm(120, 0, 1e-3), 40)
  y <- rbind(small, matrix(rnorm(900, c(-6, 6)), 300))
  fit <- fit_mixture(y, k = 3, family = "gaussian", seed = 1)
  widths <- summary(fit, variable = sprintf("sigma[3,%d]", 1:3))$median
  expect_near(widths / apply(small, 2, sd), 1, 0.1)
})

test_that("the evidence is the average likelihood under the documented prior", {
  set.seed(1)
  y <- cbind(c(-1, 0.3, 1.1, 2), c(-3, 2, 1, 6))
  overall <- cov(y) * 3 / 4
  density <- function(scale) {
    covariance <- solve(rWishart(1, 3, solve(rgamma(1, 2, 2) * scale))[, , 1])
    mu <- colMeans(y) + 2 * drop(rnorm(2) %*% chol(overall))
    exp(-mahalanobis(y, mu, covariance) / 2) / (2 * pi * sqrt(det(covariance)))
  }
  likelihoods <- replicate(40000, {
    scale <- rWishart(1, 2, 0.1 * overall)[, , 1]
    weight <- runif(1)
    prod(weight * density(scale) + (1 - weight) * density(scale))
  })
  fit <- quietly(fit_mixture(y, family = "gaussian", seed = 1))
  error <- sd(likelihoods) / mean(likelihoods) / 200
  expect_near(log_evidence(fit)[[1]], log(mean(likelihoods)), 4 * error + 0.1)
})
