# The default priors of random effects on simulated data: how often 90% intervals cover the truth.
# The second argument is the number of data sets per case.
source("bench/common.R")
replications <- as.integer(c(commandArgs(TRUE)[-1], 100)[1])

# Effects with deviations `sd` and correlation `cor`, at a covariate's `centre`. `unit` scales the
# response of a Gaussian.
case <- function(family, levels, rows, sd, cor = 0.5, centre = 0, unit = 1) {
  function() {
    id <- rep(seq_len(levels), each = rows)
    x <- stats::rnorm(length(id))
    slope <- c(sd, 0)[2]
    z <- matrix(stats::rnorm(2 * levels), levels)
    effects <- cbind(sd[1] * z[, 1], slope * (cor * z[, 1] + sqrt(1 - cor^2) * z[, 2]))
    eta <- 0.5 + effects[id, 1] + (0.4 + effects[id, 2]) * x
    y <- switch(
      family,
      gaussian = unit * stats::rnorm(length(id), eta),
      poisson = stats::rpois(length(id), exp(eta)),
      binomial = stats::rbinom(length(id), 1, stats::plogis(eta))
    )
    at_zero <- sqrt(sd[1]^2 - 2 * centre * cor * sd[1] * slope + (centre * slope)^2)
    truth <- c(
      unit * c(b_x = 0.4, sd_id__Intercept = at_zero, sd_id__x = slope),
      cor_id__Intercept__x = (cor * sd[1] - centre * slope) / at_zero
    )[seq_len(2 * length(sd))]
    formula <- if (length(sd) == 1) y ~ x + (1 | id) else y ~ x + (x | id)
    data <- data.frame(y, id, x = x + centre)
    fit <- quietly(fit_mixture(formula, data, k = 1, family = family, cores = 1))
    own <- summary(fit, variable = names(truth))
    covered <- c(own$q5 < truth & truth < own$q95, NA, NA)[1:4]
    c(covered, is_converged(fit))
  }
}

cases <- list(
  "Gaussian, 5 levels" = case("gaussian", 5, 10, 1),
  "Gaussian, a small deviation" = case("gaussian", 30, 10, 0.2),
  "Gaussian, 100 times sigma" = case("gaussian", 20, 3, 100),
  "Gaussian, slopes on years, in millions" = case("gaussian", 30, 8, c(1, 0.5), 0.5, 2020, 1e6),
  "Gaussian, correlation 0.9" = case("gaussian", 40, 8, c(1, 1), 0.9),
  "Poisson, a row per level" = case("poisson", 150, 1, 0.7),
  "Poisson, a large deviation" = case("poisson", 30, 4, 3),
  "Poisson, slopes" = case("poisson", 30, 8, c(0.7, 0.3)),
  "0/1, three rows per level" = case("binomial", 150, 3, 1.5),
  "0/1, slopes" = case("binomial", 50, 12, c(1, 0.7))
)

of_case <- function(case) {
  set.seed(1)
  stats::setNames(
    rowMeans(replicate(replications, case())),
    c("slope", "sd_intercept", "sd_slope", "cor", "converged")
  )
}
print(do.call(rbind, parallel::mclapply(chosen(cases), of_case, mc.cores = 2)), digits = 2)
