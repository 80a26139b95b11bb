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
  if (multinormal && arguments$covariance != "diagonal") {
    return(multinormal_spec(arguments, table, book))
  }
  responses <- if (categorical) {
    unname(Map(item_spec, recipe$answers, names, list(book)))
  } else {
    lapply(seq_along(names), response_spec, arguments, table, book)
  }
  list(kind = arguments$family, responses = responses)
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
  label <- response_label("prob", name)
  size <- length(levels)
  alpha <- if (size == 2 && identical(book$priors$prob$distribution, "beta")) {
    # The beta prior is about the second level: a 1, or a yes.
    rev(take_prior(book, "prob", NULL, "unit", label = label)$arguments)
  } else {
    rep(take_concentration(book, "prob", size, 1, label = label), size)
  }
  scores <- as.double(if (is.numeric(levels)) levels else seq_along(levels))
  list(alpha = alpha, scores = scores, text = book$priors$prob$text)
}

response_spec <- function(j, arguments, table, book) {
  family <- families[[arguments$family]]
  typical <- typical_predictor(j, family, arguments$zeros, table)
  spec <- list(mean = mean_spec(j, family, table, book, typical))
  if (is.null(family$dispersion)) {
    return(spec)
  }
  if (is_discrete(family)) {
    scales <- list(typical = 2)
    default <- new_prior("lognormal", 1, 2)
  } else {
    scales <- dispersion_scales(j, family, arguments, table, typical$spread)
    # A precision varies as the square of a width does.
    power <- if (family$dispersion == "sigma") 1 else 2
    default <- new_prior("pooled_lognormal", log(scales$typical), 2 * power, 1.25 * power)
  }
  c(spec, list(dispersion = dispersion_spec(j, family, table, book, scales, default)))
}

prior_label <- function(name, j, table) {
  if (ncol(table$y) > 1) response_label(name, colnames(table$y)[j]) else name
}

# The rows that are evidence about the components of response `j`.
component_rows <- function(j, zeros, table) {
  which(table$frequency > 0 & reaches_components(table$y[, j], zeros))
}

# Where the linear predictor of response `j` lies, as `predictor_spec()` takes it.
typical_predictor <- function(j, family, zeros, table) {
  rows <- component_rows(j, zeros, table)
  if (length(rows) == 0) {
    return(list(location = 0, spread = 1, width = 2.5))
  }
  y <- table$y[rows, j]
  frequency <- table$frequency[rows]
  offset <- table$mean$offset[rows] %||% 0
  moments <- weighted_moments(family$linear(y, table$trials[rows]) - offset, frequency)
  real <- family$support == "real"
  # A constant response has no spread, but its size still tells its units.
  if (moments$sd <= 1e-14 * abs(moments$mean)) {
    moments$sd <- if (real && moments$mean != 0) abs(moments$mean) else 1
  }
  list(
    location = family$rare(moments$mean, y, frequency, table$trials[rows], offset),
    spread = if (real) moments$sd else 1,
    width = max(2.5 * moments$sd, moments$reach, if (!real) 2.5)
  )
}

mean_spec <- function(j, family, table, book, typical) {
  name <- family$location
  label <- prior_label(name, j, table)
  predictor_spec(table$mean, table$frequency, book, name, "b", family$link, typical, label)
}

# The `typical` dispersion of a continuous response and, where it is tied, its `rounding` error.
dispersion_scales <- function(j, family, arguments, table, fallback) {
  rows <- component_rows(j, arguments$zeros, table)
  y <- table$y[rows, j]
  width <- residual_width(y, rows, family, table, fallback)
  gap <- if (arguments$k > 1 && length(y) > 0) rounding_gap(y, table$frequency[rows])
  list(
    typical = if (family$dispersion == "sigma") width else width^-2,
    rounding = if (!is.null(gap)) gap / sqrt(12)
  )
}

# The standard deviation of a continuous response, net of its covariates.
residual_width <- function(y, rows, family, table, fallback) {
  if (length(unique(y)) < 2) {
    return(fallback)
  }
  frequency <- table$frequency[rows]
  steady <- family$steady(y)
  if (family$support != "proportion") {
    steady <- steady - (table$mean$offset[rows] %||% 0)
  }
  total <- weighted_moments(steady, frequency)$sd
  # With no more rows than coefficients, the residuals vanish and say nothing.
  if (sum(frequency) <= ncol(table$mean$x) || total == 0) {
    return(max(total, fallback))
  }
  if (is_plain(table$mean)) {
    return(total)
  }
  variances <- orthogonalise(cbind(table$mean$x[rows, , drop = FALSE], steady), frequency)$variances
  max(sqrt(variances[length(variances)]), 1e-7 * total)
}

dispersion_spec <- function(j, family, table, book, scales, default) {
  name <- family$dispersion
  remark <- describe_cut(family, scales$rounding)
  label <- prior_label(name, j, table)
  c(scales, list(prior = take_prior(book, name, default, prior_kinds$log, remark, label)))
}

describe_cut <- function(family, rounding) {
  if (length(rounding) == 0) {
    return("")
  }
  paste("cut off", sprintf(family$cut, toString(signif(rounding, 4))), "for tied values")
}
