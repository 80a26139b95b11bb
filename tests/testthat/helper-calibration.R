# Simulation-based calibration. A study draws a truth from the prior and data from the truth, fits
# them, and returns label-free quantities: the truth's in the first row, then each draw's.

calibration_sampling <- list(chains = 1, iter_sampling = 39, steps_per_draw = 3, cores = 1)

family_study <- function(model, rows = 24, fitted_priors = NULL) {
  priors <- fixed_priors(model)
  function() {
    truth <- priors$draw()
    data <- simulate_rows(model, truth, rows)
    fit <- do.call(
      fit_test_model,
      c(list(model, data, prior = fitted_priors %||% priors$formulas), calibration_sampling)
    )
    probe <- data.frame(x = 1)
    t(apply(rbind(truth, as.matrix(fit)[, names(truth), drop = FALSE]), 1, function(values) {
      at <- row_parameters(model, values, probe)
      c(
        log_lik = sum(reference_log_lik(model, values, data)),
        location = sum(at$weight * at$m),
        lowest = if (model$k > 1) min(at$m),
        dispersion = if (!is.null(laws[[model$family]]$dispersion)) sum(at$weight * at$s),
        nu = if (!is.null(laws[[model$family]]$nu)) sum(at$weight * at$n),
        weight = if (model$k > 1) max(at$weight),
        gate = if (model$zeros != "none") sum(unlist(at$gates))
      )
    }))
  }
}

# Two classes and three responses. `draw_class` gives one class's variables, named by their indices
# after the first; `simulate` gives a row from them.
several_study <- function(prior, draw_class, simulate, ...) {
  function() {
    classes <- rbind(draw_class(), draw_class())
    if (identical(list(...)$covariance, "shared")) {
      classes[2, -(1:3)] <- classes[1, -(1:3)]
    }
    weight <- proportions(rgamma(2, 3))
    y <- as.data.frame(t(replicate(24, simulate(classes[sample(2, 1, prob = weight), ]))))
    fit <- do.call(
      fit_mixture,
      c(list(y, prior = c(prior, weight ~ dirichlet(3)), ...), calibration_sampling)
    )
    draws <- as.matrix(fit)
    of_class <- function(k) {
      names <- sub("[", paste0("[", k, ","), colnames(classes), fixed = TRUE)
      rbind(classes[k, ], draws[, sub(",]", "]", names, fixed = TRUE)])
    }
    first <- c(weight[1], draws[, "weight[1]"])
    cbind(
      first * of_class(1) + (1 - first) * of_class(2),
      pmax(first, 1 - first),
      pmin(of_class(1)[, 1], of_class(2)[, 1])
    )
  }
}

named_values <- function(base, values, index = seq_along(values)) {
  stats::setNames(values, sprintf("%s[%s]", base, index))
}

normal_study <- function(covariance) {
  correlated <- covariance != "diagonal"
  several_study(
    c(mu ~ normal(0, 2), sigma ~ gamma(6, 6), if (correlated) rho ~ lkj(2)),
    function() {
      # A Wishart with 2 eta + 2 degrees of freedom has LKJ(eta) correlations in three dimensions.
      rho <- stats::cov2cor(stats::rWishart(1, 6, diag(3))[, , 1])[upper.tri(diag(3))]
      c(
        named_values("mu", rnorm(3, 0, 2)),
        named_values("sigma", rgamma(3, 6, 6)),
        if (correlated) named_values("rho", rho, c("1,2", "1,3", "2,3"))
      )
    },
    function(class) {
      correlation <- diag(3)
      if (correlated) {
        correlation[upper.tri(correlation)] <- class[7:9]
      }
      unname(class[1:3] + class[4:6] * drop(rnorm(3) %*% chol(correlation)))
    },
    family = "gaussian",
    covariance = covariance
  )
}

# The default priors follow the data, so this holds them fixed at what they are for one data set.
wishart_study <- function(k, rows = 24) {
  template <- quick(fit_mixture, iris[seq(1, 150, 5), 1:2], k = k, family = "gaussian")
  spec <- template$spec$emissions[[1]]
  prior <- spec$covariance$arguments
  scales <- vapply(spec$responses, function(x) c(x$mean$location, x$mean$spread), numeric(2))
  overall <- matrix(spec$overall, 2)
  function() {
    scale <- stats::rWishart(1, prior[3], prior[4] * overall)[, , 1]
    classes <- replicate(k, simplify = FALSE, {
      inverse <- solve(rgamma(1, prior[2], prior[2]) * scale)
      list(
        mu = spec$mean_width * drop(rnorm(2) %*% chol(overall)),
        covariance = solve(stats::rWishart(1, prior[1], inverse)[, , 1])
      )
    })
    weight <- proportions(rgamma(k, 1))
    y <- vapply(classes[sample(k, rows, TRUE, weight)], FUN.VALUE = numeric(2), function(class) {
      scales[1, ] + scales[2, ] * (class$mu + drop(rnorm(2) %*% chol(class$covariance)))
    })
    table <- list(frequency = rep(1, rows), y = t(y), mixing = list(), gates = list())
    table$mean <- list(x = matrix(1, rows))
    settings <- c(calibration_sampling, seed = random_seed(), labelling = "aligned")
    settings$kept_levels <- integer()
    untied <- template$spec
    for (j in 1:2) untied$emissions[[1]]$responses[[j]]$dispersion$rounding <- NULL
    draws <- supervised(core_sample, untied, table, settings, label = "", cores = 1)$draws
    draws <- matrix(draws, calibration_sampling$iter_sampling)[, untied$variables$place]
    of <- function(pattern) draws[, grep(pattern, untied$variables$name)]
    weight <- rbind(weight, of("weight"))
    mu <- rbind(scales[1, 1] + scales[2, 1] * sapply(classes, function(x) x$mu[1]), of("mu.*,1]"))
    sigma <- scales[2, 2] * sapply(classes, function(x) sqrt(x$covariance[2, 2]))
    sigma <- log(rbind(sigma, of("sigma.*,2]")))
    rho <- rbind(sapply(classes, function(x) stats::cov2cor(x$covariance)[1, 2]), of("rho"))
    averages <- sapply(list(mu, sigma, rho, weight), function(x) rowSums(weight * x))
    cbind(averages, apply(mu, 1, min), apply(sigma, 1, min))
  }
}

# More components, and the paths that large data take: a surrogate, and prefetching.
demanding_studies <- function() {
  list(
    "poisson, k = 4" = family_study(test_model("poisson", "none", 4, FALSE)),
    "gaussian regressions, k = 3" = family_study(test_model("gaussian", "none", 3, TRUE)),
    "multinormal defaults, k = 2" = wishart_study(2),
    "multinormal defaults, k = 4" = wishart_study(4),
    "gaussian, 4,000 rows" = family_study(test_model("gaussian", "none", 2, FALSE), 4000),
    "poisson regression, 20,000 rows" = family_study(test_model("poisson", "none", 1, TRUE), 2e4)
  )
}

# Two correlated measurements, a count and an answer, with a quarter of the cells missing.
holed_study <- function(real) {
  several_study(
    c(
      mu ~ normal(0, 2), sigma ~ gamma(6, 6), rho ~ lkj(2), lambda ~ gamma(2, 0.5),
      prob ~ beta(2, 3), if (real == "student") nu ~ gamma(12, 2)
    ),
    function() {
      c(
        named_values("mu", rnorm(2, 0, 2)),
        named_values("sigma", rgamma(2, 6, 6)),
        named_values("rho", 2 * rbeta(1, 2, 2) - 1, "1,2"),
        named_values("lambda", rgamma(1, 2, 0.5), 3),
        named_values("prob", rbeta(1, 2, 3), "4,2"),
        if (real == "student") c("nu[]" = rgamma(1, 12, 2))
      )
    },
    function(class) {
      z <- drop(rnorm(2) %*% chol(matrix(c(1, class[5], class[5], 1), 2)))
      stretch <- if (real == "student") sqrt(class[8] / rchisq(1, class[8])) else 1
      row <- c(class[1:2] + class[3:4] * z * stretch, rpois(1, class[6]), rbinom(1, 1, class[7]))
      replace(unname(row), sample(4, 1), NA)
    },
    family = c(real, real, "poisson", "categorical")
  )
}

part_studies <- function() {
  study <- function(...) family_study(test_model(...))
  list(
    "shared poisson" = study("poisson", "inflated", 2, TRUE, parts = "shared"),
    "gaussian dispersion" = study("gaussian", "none", 2, TRUE, parts = "dispersion"),
    "negbin dispersion" = study("negbin", "hurdle", 2, TRUE, parts = "dispersion"),
    "known gaussian" = study("gaussian", "none", 3, FALSE, parts = "known"),
    "known poisson" = study("poisson", "inflated", 3, TRUE, grouped = TRUE, parts = "known"),
    "mixed with holes" = holed_study("gaussian"),
    "mixed student with holes" = holed_study("student")
  )
}

calibration_studies <- function(grid = model_grid()) {
  grouped <- list(
    "grouped poisson inflated" = test_model("poisson", "inflated", 2, TRUE, grouped = TRUE),
    "grouped gamma hurdle" = test_model("gamma", "hurdle", 2, FALSE, grouped = TRUE)
  )
  c(
    lapply(c(grid, grouped), family_study),
    demanding_studies(),
    part_studies(),
    effect_studies(),
    lapply(
      c(
        "multinormal full" = "full",
        "multinormal shared" = "shared",
        "multinormal diagonal" = "diagonal"
      ),
      normal_study
    ),
    list(
      "several counts" = several_study(
        lambda ~ gamma(2, 0.5),
        function() named_values("lambda", rgamma(3, 2, 0.5)),
        function(class) rpois(3, class)
      ),
      "latent classes" = several_study(
        prob ~ beta(2, 3),
        function() named_values("prob", rbeta(3, 2, 3), paste0(1:3, ",2")),
        function(class) replace(rbinom(3, 1, class), sample(3, rbinom(1, 1, 0.2)), NA),
        family = "categorical"
      )
    )
  )
}

# Without the Jacobian of its log, a gamma(a, b) prior acts as gamma(a - 1, b); without that of its
# logit, beta(a, b) acts as beta(a - 1, b - 1). So this is exactly the sampler that dropped them.
dropped_jacobian_study <- function() {
  family_study(
    test_model("poisson", "inflated", 1, FALSE),
    rows = 2,
    c(lambda ~ gamma(1, 0.5), zi ~ beta(1, 3))
  )
}

# For each quantity, p-values that the truth's rank is neither shifted nor too central or too
# extreme.
calibration_p_values <- function(study, replications) {
  ranks <- t(replicate(replications, {
    values <- quietly(study())
    stopifnot("A constant has no rank." = apply(values, 2, stats::sd) > 0)
    apply(values, 2, function(x) (rank(x, ties.method = "random")[1] - runif(1)) / length(x))
  }))
  z <- stats::qnorm(ranks)
  two_sided <- function(p) 2 * pmin(p, 1 - p)
  c(
    two_sided(stats::pnorm(colSums(z) / sqrt(replications))),
    two_sided(stats::pchisq(colSums(z^2), replications))
  )
}
