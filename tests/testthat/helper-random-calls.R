# Random, often senseless calls, for the test that nothing crashes.

one_of <- function(...) {
  choice <- sample(...length(), 1)
  ...elt(choice)
}

sometimes <- function(odd, usual = NULL, chance = 0.1) if (runif(1) < chance) odd else usual

awkward_column <- function(rows, family = "gaussian") {
  x <- switch(
    family,
    student = ,
    gaussian = one_of(
      rnorm(rows),
      round(rnorm(rows)),
      rnorm(rows, 1e9),
      rnorm(rows) * 1e-9,
      rcauchy(rows)
    ),
    beta = one_of(runif(rows), round(runif(rows), 1), rbeta(rows, 0.05, 0.05)),
    gamma = ,
    lognormal = one_of(rlnorm(rows), rlnorm(rows, 0, 8), round(rexp(rows), 1)),
    one_of(rpois(rows, 3), rbinom(rows, 1, 0.5), rpois(rows, c(0, 1e7)), rnbinom(rows, 0.1, mu = 5))
  )
  x <- sometimes(rep(x[1], rows), x)
  sometimes(replace(x, sample(rows, 1), one_of(NA, NaN, Inf, -1, 0, 1e300, "text")), x)
}

random_prior <- function(family) {
  number <- function() one_of(1, 2, 0.5, 0.01, 100, sometimes(0, 1e-4, 0.3), 1e4)
  law <- one_of("normal", "cauchy", "gamma", "inv_gamma", "lognormal", "beta")
  target <- one_of(
    laws[[family]]$location %||% "prob",
    laws[[family]]$dispersion %||% "weight",
    "b",
    "zi"
  )
  stats::as.formula(sprintf("%s ~ %s(%g, %g)", target, law, number(), number()))
}

random_choice_call <- function(data, side) {
  data$set <- sample(1 + nrow(data) %/% 3, nrow(data), TRUE)
  data$id <- data$set %% 4
  data$y <- sometimes(data$y, !duplicated(data$set))
  formula <- stats::as.formula(paste("y ~", side))
  list("fit_choice", formula, data, ~set, k = sample(3, 1), group = sometimes(~id, NULL, 0.5))
}

random_call <- function() {
  rows <- one_of(1, 2, 5, 30, 30, 100)
  family <- sample(c(names(laws), "categorical"), 1)
  zeros <- sometimes(sample(names(gate_names), 1), sample(laws[[family]]$zeros %||% "none", 1))
  data <- data.frame(
    y = awkward_column(rows, family),
    x = awkward_column(rows),
    f = sample(c("a", "b", "c {d}", sometimes("")), rows, TRUE),
    id = sample(4, rows, TRUE),
    n = rpois(rows, 3),
    day = as.Date("2020-01-01") + seq_len(rows)
  )
  bar <- function() one_of("(1 | id)", "(x | id)", "(0 + f || id)", "(1 | f / id)", "(1 | day)")
  side <- function() paste(c(fixed(), sometimes(bar(), NULL, 0.15)), collapse = " + ")
  fixed <- function() {
    one_of(
      "1",
      "1",
      "1",
      "x",
      "f",
      "x * f",
      "0 + f",
      "poly(x, 2)",
      "log(x)",
      "offset(log(n))",
      "day",
      "I(x > 0)",
      sometimes("0", ".")
    )
  }
  other <- if (zeros != "zero_one") sometimes(sample(c(names(laws), "categorical"), 1), NULL, 0.2)
  several <- !is.null(other) || family %in% c("binomial", "categorical") || runif(1) < 0.2
  data$z <- replace(awkward_column(rows, other %||% family), runif(rows) < 0.2 * several, NA)
  data$label <- sample(c("u", "v {w}", NA), rows, TRUE, c(1, 1, 8))
  if (runif(1) < 0.1) {
    return(random_choice_call(data, paste("x +", side())))
  }
  if (runif(1) < 0.1) {
    return(list(
      "fit_lda",
      one_of(f ~ id, y ~ f, x ~ day),
      data,
      k = one_of(1, 2, 17),
      method = one_of("gibbs", "vb"),
      alpha = one_of(NULL, 1e-6, 1e6),
      beta = one_of(NULL, 1e-6, 1e6)
    ))
  }
  c(
    list(
      c(none = "fit_mixture", inflated = "fit_zip", hurdle = "fit_hurdle", zero_one = "fit_zoib")[[
        zeros
      ]],
      stats::as.formula(paste(
        if (several) "cbind(y, z) ~" else "y ~",
        if (family == "categorical") 1 else side()
      )),
      data,
      k = sample(3, 1),
      mixing = sometimes(one_of("individual", stats::reformulate(side())), ~1, 0.3),
      group = sometimes(~id, NULL, 0.2),
      shared = sometimes(stats::reformulate(side()), NULL, 0.15),
      dispersion = sometimes(one_of("shared", stats::reformulate(side())), ~1, 0.15),
      known = sometimes(~label, NULL, 0.15),
      prior = sometimes(random_prior(family), NULL, 0.3),
      weights = sometimes(quote(n)),
      prior_only = sometimes(TRUE, FALSE, 0.05)
    ),
    lapply(stats::setNames(nm = gate_names[[zeros]]), function(gate) {
      sometimes(stats::reformulate(side()), ~1, 0.4)
    }),
    if (zeros != "zero_one") list(family = c(family, other))
  )
}

# An error's message, unless it is one of our own about the user's input.
unexpected <- function(error) {
  message <- conditionMessage(error)
  if (!inherits(error, "mazeru_error") || grepl("damaged", message)) message
}

# What went wrong, other than by our own errors; and whether the call gave a fit.
try_random_call <- function(seed) {
  set.seed(seed)
  call <- quietly(random_call())
  faults <- character()
  attempt <- function(code) {
    fault <- function(problem) {
      faults <<- c(faults, paste0("seed ", seed, ", ", deparse1(expression), ": ", problem))
    }
    expression <- substitute(code)
    value <- tryCatch(quietly(code), error = function(e) {
      lapply(unexpected(e), fault)
      NULL
    })
    numbers <- if (is.list(value) && !is.object(value) || is.data.frame(value)) {
      unlist(Filter(is.numeric, value))
    } else {
      value
    }
    if (is.numeric(numbers) && any(is.nan(numbers))) {
      fault("NaN")
    }
    value
  }
  fit <- attempt(do.call(
    call[[1]],
    c(call[-1], chains = 2, iter_sampling = 50, steps_per_draw = 1, cores = 1)
  ))
  if (inherits(fit, "mazeru_fit")) {
    data <- call[[3]]
    attempt(if (!all(is.finite(as.matrix(fit)))) stop("draws are not finite"))
    attempt(printed(fit))
    attempt(log_lik(fit, data))
    attempt(posterior_predict(fit))
    attempt(predict(fit, data[1, ]))
    attempt(loo(fit)$estimates)
    attempt(Filter(is.numeric, augment(fit)[-seq_along(fit$arguments$data)]))
    attempt(log_evidence(fit))
    attempt(if (has_effects(fit)) unlist(c(ranef(fit), predict(fit, data, history = data))))
    attempt(if (call[[1]] != "fit_lda") residuals(fit, "quantile"))
    attempt(if (seed %% 3 == 0) ggplot2::ggplot_build(plot(fit)))
  }
  list(faults = faults, fitted = inherits(fit, "mazeru_fit"))
}
