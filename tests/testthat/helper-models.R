# Every family and zero part once more, in plain R, as the independent side of the tests.
# In the files of `laws/`, `m` is the inverse link of the linear predictor, `s` the dispersion and
# `n` the trials or, for a family that has it, `nu`.
laws <- local({
  files <- list.files(testthat::test_path("laws"), full.names = TRUE)
  stats::setNames(lapply(files, dget), tools::file_path_sans_ext(basename(files)))
})

`%||%` <- function(x, y) if (is.null(x)) y else x

gate_names <- list(none = character(), inflated = "zi", hurdle = "hu", zero_one = c("zoi", "coi"))

# A model: `covariates` puts `x` on the means, the shares and the gates. Among the `parts`,
# "dispersion" puts it there too, "shared" shares its slope on the means, and "known" gives the
# class of every fourth unit.
test_model <- function(family, zeros, k, covariates, grouped = FALSE, parts = character()) {
  as.list(environment())
}

model_grid <- function(k = 1:2, families = names(laws)) {
  grid <- expand.grid(
    family = families,
    zeros = names(gate_names),
    k = k,
    covariates = c(FALSE, TRUE),
    stringsAsFactors = FALSE
  )
  grid <- grid[
    mapply(function(family, zeros) zeros %in% laws[[family]]$zeros, grid$family, grid$zeros),
  ]
  stats::setNames(do.call(Map, c(test_model, grid)), do.call(paste, grid))
}

fit_test_model <- function(model, data, ...) {
  side <- if (model$covariates) ~x else ~1
  response <- if (isTRUE(laws[[model$family]]$trials)) quote(cbind(y, n - y)) else quote(y)
  arguments <- c(
    list(
      stats::reformulate(deparse(side[[2]]), response),
      data,
      k = model$k,
      mixing = side,
      group = if (model$grouped) ~id,
      shared = if ("shared" %in% model$parts) ~x,
      dispersion = if ("dispersion" %in% model$parts) ~x else ~1,
      known = if ("known" %in% model$parts) ~label
    ),
    lapply(stats::setNames(nm = gate_names[[model$zeros]]), function(gate) side),
    if (model$zeros != "zero_one") list(family = model$family),
    list(...)
  )
  do.call(
    c(none = "fit_mixture", inflated = "fit_zip", hurdle = "fit_hurdle", zero_one = "fit_zoib")[[
      model$zeros
    ]],
    arguments
  )
}

# Each row's weights, components and gates, from a named vector of reported variables.
row_parameters <- function(model, values, data) {
  law <- laws[[model$family]]
  value <- function(name, k = NULL) {
    unname(values[if (name %in% names(values)) name else sprintf("%s[%d]", name, k)])
  }
  linear <- function(prefix, k = NULL) {
    value(paste0(prefix, "_Intercept"), k) + value(paste0(prefix, "_x"), k) * data$x
  }
  by_class <- function(f) {
    matrix(
      vapply(seq_len(model$k), function(k) rep_len(f(k), nrow(data)), numeric(nrow(data))),
      nrow(data)
    )
  }
  odds <- by_class(function(k) {
    if (model$k == 1 || (model$covariates && k == 1)) {
      1
    } else if (model$covariates) {
      exp(linear("b_mixing", k))
    } else {
      value("weight", k)
    }
  })
  gate <- function(name) {
    rep_len(if (model$covariates) plogis(linear(paste0("b_", name))) else value(name), nrow(data))
  }
  list(
    weight = odds / rowSums(odds),
    m = by_class(function(k) {
      if (model$covariates) law$inverse(linear("b", k)) else value(law$location, k)
    }),
    s = by_class(function(k) {
      if ("dispersion" %in% model$parts) {
        return(exp(linear(paste0("b_", law$dispersion), k)))
      }
      if (is.null(law$dispersion)) 1 else value(law$dispersion, k)
    }),
    n = by_class(function(k) if (is.null(law$nu)) data$n %||% 1 else value("nu", k)),
    gates = lapply(gate_names[[model$zeros]], gate)
  )
}

reference_log_lik <- function(model, values, data) {
  law <- laws[[model$family]]
  at <- row_parameters(model, values, data)
  y <- data$y
  density <- matrix(law$d(y, at$m, at$s, at$n), nrow(data))
  if (model$zeros == "hurdle" && !is.null(law$p)) {
    density <- density / (1 - law$p(0, at$m, at$s, at$n))
  }
  if (model$zeros != "none") {
    density <- density * (1 - at$gates[[1]])
  }
  if (model$zeros == "inflated") {
    density <- density + at$gates[[1]] * (y == 0)
  }
  if (model$zeros == "hurdle") {
    density[y == 0, ] <- at$gates[[1]][y == 0]
  }
  if (model$zeros == "zero_one") {
    density[y %in% 0:1, ] <- (at$gates[[1]] * dbinom(round(y), 1, at$gates[[2]]))[y %in% 0:1]
  }
  if (model$grouped) {
    density <- exp(rowsum(log(density), data$id))
    at$weight <- at$weight[!duplicated(data$id), , drop = FALSE]
  }
  log(unname(rowSums(density * at$weight)))
}

# Groups have three rows, and share `x`.
simulate_rows <- function(model, values, rows) {
  law <- laws[[model$family]]
  id <- if (model$grouped) (seq_len(rows) + 2) %/% 3 else seq_len(rows)
  data <- data.frame(id = id, x = rnorm(rows)[id], n = 12)
  at <- row_parameters(model, values, data)
  gumbel <- -log(rexp(length(at$weight)))
  class <- cbind(seq_len(rows), max.col(log(at$weight) + gumbel, "first")[match(id, id)])
  data$label <- if ("known" %in% model$parts) ifelse(id %% 4 == 0, class[, 2], NA)
  floor <- if (model$zeros == "hurdle" && !is.null(law$p)) {
    law$p(0, at$m[class], at$s[class], at$n[class])
  } else {
    0
  }
  data$y <- law$q(runif(rows, floor), at$m[class], at$s[class], at$n[class])
  if (model$zeros != "none") {
    edge <- if (model$zeros == "zero_one") rbinom(rows, 1, at$gates[[2]]) else 0
    data$y <- ifelse(runif(rows) < at$gates[[1]], edge, data$y)
  }
  data
}

# Priors that are fixed before any data, and a draw of all variables from them.
fixed_priors <- function(model) {
  law <- laws[[model$family]]
  normal <- function(sd, mean = 0) {
    list(text = sprintf("normal(%g, %g)", mean, sd), draw = function(n) rnorm(n, mean, sd))
  }
  gamma <- function(shape, rate) {
    list(text = sprintf("gamma(%g, %g)", shape, rate), draw = function(n) rgamma(n, shape, rate))
  }
  beta <- function(a, b) {
    list(text = sprintf("beta(%g, %g)", a, b), draw = function(n) rbeta(n, a, b))
  }
  location <- if (identical(law$inverse, exp)) {
    gamma(2, 0.5)
  } else if (identical(law$inverse, plogis)) {
    beta(3, 3)
  } else {
    normal(1)
  }
  own <- if (model$covariates) {
    list(b_Intercept = normal(0.8), b_x = normal(0.4))
  } else {
    stats::setNames(list(location), law$location)
  }
  own[law$dispersion] <- list(
    if (identical(law$dispersion, "sigma")) gamma(6, 10) else gamma(5, 0.7)
  )
  if ("dispersion" %in% model$parts) {
    own[[law$dispersion]] <- NULL
    level <- normal(0.4, if (law$dispersion == "sigma") -0.5 else 2)
    own[sprintf("b_%s_%s", law$dispersion, c("Intercept", "x"))] <- list(level, normal(0.3))
  }
  # So little of this prior lies below 1 that its cut there does not show.
  own[law$nu] <- list(gamma(12, 2))
  gates <- gate_names[[model$zeros]]
  common <- if (model$covariates) {
    lapply(
      stats::setNames(nm = c(outer(sprintf("b_%s_", gates), c("Intercept", "x"), paste0))),
      function(name) normal(0.7)
    )
  } else {
    lapply(stats::setNames(nm = gates), function(name) beta(2, 4))
  }
  if ("shared" %in% model$parts) {
    common$b_x <- own$b_x
    own$b_x <- NULL
  }
  indexed <- function(name, x, k = seq_len(model$k)) {
    stats::setNames(x, if (model$k > 1) sprintf("%s[%d]", name, k) else name)
  }
  effects <- function(name) {
    effect <- rnorm(model$k, 0, 0.8 / sqrt(2))
    indexed(name, effect[-1] - effect[1], 2:model$k)
  }
  shares <- if (model$k == 1) {
    NULL
  } else if (model$covariates) {
    c("b_mixing_Intercept", "b_mixing_x")
  } else {
    "weight"
  }
  text <- c(
    paste(names(c(own, common)), "~", vapply(c(own, common), `[[`, "", "text")),
    sprintf(if (model$covariates) "%s ~ normal(0, 0.8)" else "%s ~ dirichlet(3)", shares)
  )
  list(formulas = lapply(text, stats::as.formula), draw = function() {
    unlist(c(
      lapply(names(own), function(name) indexed(name, own[[name]]$draw(model$k))),
      lapply(common, function(prior) prior$draw(1)),
      lapply(shares, function(name) {
        if (model$covariates) effects(name) else indexed(name, proportions(rgamma(model$k, 3)))
      })
    ))
  })
}

# Checks a family against R's own density, and its replicates and means against that density.
check_family <- function(family) {
  for (model in model_grid(families = family)) {
    set.seed(1)
    priors <- fixed_priors(model)
    data <- simulate_rows(model, priors$draw(), 60)
    fit <- quietly(fit_test_model(
      model,
      data,
      prior = priors$formulas,
      chains = 1,
      iter_sampling = 20,
      seed = 1
    ))
    draws <- as.matrix(fit)
    testthat::expect_equal(
      log_lik(fit),
      unname(t(apply(draws, 1, reference_log_lik, model = model, data = data))),
      tolerance = 1e-9
    )
    check_one_draw(fit, model, data[1, ])
  }
}

check_one_draw <- function(fit, model, row) {
  density <- function(y) {
    exp(log_lik(fit, data.frame(row[c("x", "n")], y = y, row.names = NULL), draw_ids = 7)[1, ])
  }
  discrete <- !is.null(laws[[model$family]]$p)
  atoms <- if (discrete) {
    0:if (isTRUE(laws[[model$family]]$trials)) row$n else 5000
  } else {
    seq_along(gate_names[[model$zeros]]) - 1
  }
  ends <- switch(model$family, gaussian = , student = c(-Inf, Inf), beta = c(0, 1), c(0, Inf))
  expectation <- function(f, upper = ends[2]) {
    sum(if (length(atoms) > 0) f(atoms) * density(atoms) * (discrete | atoms <= upper)) +
      if (discrete) {
        0
      } else {
        stats::integrate(function(y) f(y) * density(y), ends[1], upper, rel.tol = 1e-7)$value
      }
  }
  testthat::expect_equal(expectation(function(y) y^0), 1, tolerance = 1e-6)
  mean <- expectation(identity)
  testthat::expect_equal(posterior_epred(fit, row, draw_ids = 7)[1, 1], mean, tolerance = 1e-6)
  testthat::expect_equal(
    predict(fit, row, "zero", draw_ids = 7)$estimate,
    if (length(atoms) > 0) density(0) else 0
  )

  replicates <- posterior_predict(fit, row[rep(1, 20000), ], draw_ids = 7)[1, ]
  expect_near(mean(replicates), mean, 4.5 * sd(replicates) / sqrt(20000))
  below <- if (discrete) expectation(function(y) y <= mean) else expectation(function(y) y^0, mean)
  expect_near(mean(replicates <= mean), below, 4.5 * 0.5 / sqrt(20000))
  # Quantile residuals of the model's own replicates are standard normal.
  again <- data.frame(row[c("x", "n")], y = replicates[1:3000], row.names = NULL)
  testthat::expect_gt(
    quietly(stats::ks.test(residuals(fit, "quantile", again, draw_ids = 7), "pnorm")$p.value),
    1e-5
  )
}
