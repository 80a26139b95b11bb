# Describes the components for the core, with the default priors of each family.

components_spec <- function(arguments, table, recipe, book) {
  names <- colnames(table$y)
  several <- length(names) > 1
  categorical <- arguments$family == "categorical"
  multinormal <- several && arguments$family == "gaussian"
  check_mean_part(table$mean, intercept_only = several || categorical)
  if (arguments$covariance != "full" && !multinormal) {
    refuse("{.arg covariance} applies only to the gaussian family with several responses.")
  }
  responses <- if (categorical) {
    unname(Map(item_spec, recipe$answers, names, list(book)))
  } else {
    lapply(seq_along(names), response_spec, arguments, table, book)
  }
  if (!multinormal || arguments$covariance == "diagonal") {
    return(list(kind = arguments$family, responses = responses))
  }
  list(
    kind = "multinormal",
    responses = responses,
    lkj = take_prior(book, "rho", new_prior("lkj", 2), "correlation")$arguments,
    shared = arguments$covariance == "shared"
  )
}

check_mean_part <- function(part, intercept_only) {
  if (intercept_only && !(is_plain(part) && is.null(part$offset))) {
    refuse(c(
      "With several responses, or categorical ones, the formula must end in {.code ~ 1}.",
      i = "Covariates can go on the shares: {.code mixing = ~age}."
    ))
  }
  if (ncol(part$x) == 0) {
    refuse("The formula needs an intercept or a covariate.")
  }
}

item_spec <- function(levels, name, book) {
  label <- paste0("prob (", name, ")")
  size <- length(levels)
  alpha <- if (size == 2 && identical(book$priors$prob$distribution, "beta")) {
    # The beta prior is about the second level: a 1, or a yes.
    rev(take_prior(book, "prob", NULL, "unit", label = label)$arguments)
  } else {
    rep(take_concentration(book, "prob", size, 1, label = label), size)
  }
  list(alpha = alpha, scores = as.double(if (is.numeric(levels)) levels else seq_along(levels)))
}

response_spec <- function(j, arguments, table, book) {
  suffix <- if (ncol(table$y) > 1) paste0(" (", colnames(table$y)[j], ")") else ""
  family <- families[[arguments$family]]
  rows <- which(table$frequency > 0 & reaches_components(table$y[, j], arguments$zeros))
  y <- table$y[rows, j]
  frequency <- table$frequency[rows]
  linear <- family$linear(y, table$trials[rows]) - (table$mean$offset[rows] %||% 0)
  moments <- if (length(rows) > 0) {
    weighted_moments(linear, frequency)
  } else {
    list(mean = 0, sd = 1, reach = 1)
  }
  # A constant response has no spread, but its size still tells its units.
  if (moments$sd <= 1e-14 * abs(moments$mean)) {
    moments$sd <- if (family$support == "real" && moments$mean != 0) abs(moments$mean) else 1
  }
  spread <- if (family$support == "real") moments$sd else 1
  width <- max(2.5 * moments$sd, moments$reach, if (family$support != "real") 2)
  list(
    mean = predictor_spec(
      table$mean,
      table$frequency,
      book,
      family$location,
      "b",
      family$link,
      moments$mean,
      spread,
      width,
      label = paste0(family$location, suffix)
    ),
    dispersion = if (is_discrete(family) && !is.null(family$dispersion)) {
      default <- new_prior("lognormal", 1, 2)
      prior <- take_prior(book, "shape", default, prior_kinds$log, label = paste0("shape", suffix))
      list(prior = prior, squared = FALSE, typical = 2)
    } else if (!is_discrete(family)) {
      dispersion_spec(y, rows, family, arguments$k, table, book, suffix, spread)
    }
  )
}

# The overall and the local standard deviation of a continuous response, net of its covariates.
residual_scales <- function(y, rows, family, table, gap, fallback) {
  if (length(unique(y)) < 2) {
    return(c(overall = fallback, local = fallback))
  }
  frequency <- table$frequency[rows]
  steady <- family$steady(y)
  step <- if (is.null(gap)) 0 else rounding_gap(steady, frequency) %||% 0
  if (family$support != "proportion") {
    steady <- steady - (table$mean$offset[rows] %||% 0)
  }
  total <- weighted_moments(steady, frequency)$sd
  if (!is_plain(table$mean)) {
    steady <- least_squares(table$mean$x[rows, , drop = FALSE], frequency, steady)$residuals
  }
  overall <- weighted_moments(steady, frequency)$sd
  # With no more rows than coefficients, the residuals vanish and say nothing.
  if (sum(frequency) <= ncol(table$mean$x) || total == 0) {
    return(c(overall = max(total, fallback), local = max(total, fallback)))
  }
  scales <- c(overall = overall, local = min(overall, local_scale(steady, frequency, step)))
  pmax(scales, 1e-7 * total)
}

dispersion_spec <- function(y, rows, family, k, table, book, suffix, fallback) {
  gap <- if (length(y) > 0) rounding_gap(y, table$frequency[rows])
  scales <- residual_scales(y, rows, family, table, gap, fallback)
  # Lines that cross leave residuals far wider than the scatter about either.
  variance <- scales[["local"]]^2 / if (is_plain(table$mean)) 2 else 12
  name <- family$dispersion
  default <- if (name == "sigma") {
    new_prior("inv_gamma", 1, variance, squared = TRUE)
  } else {
    new_prior("gamma", 1, variance)
  }
  rounding <- if (k > 1 && !is.null(gap)) gap / sqrt(12)
  remark <- if (!is.null(rounding)) describe_cut(family, signif(rounding, 4)) else ""
  prior <- take_prior(book, name, default, prior_kinds$log, remark, paste0(name, suffix))
  typical <- if (name == "sigma") scales[["overall"]] else scales[["overall"]]^-2
  list(prior = prior, squared = prior$squared, typical = typical, rounding = rounding)
}

describe_cut <- function(family, rounding) {
  paste("cut off", sprintf(family$cut, rounding), "for tied values")
}
