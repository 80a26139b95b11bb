# Describes a family's dispersion and its degrees of freedom, with their default priors.

check_dispersion_part <- function(arguments, table, families) {
  wanted <- identical(arguments$dispersion, "shared") || length(table$dispersion) > 0
  if (wanted && is.null(unlist(lapply(families, `[[`, "dispersion")))) {
    refuse(c(
      "The {.val {unique(names(families))}} famil{?y has/ies have} no dispersion, so leave out
       {.arg dispersion}.",
      i = "For overdispersed counts, use {.val negbin} or {.val beta_binomial}."
    ))
  }
  if (identical(ncol(table$dispersion$x), 0L)) {
    refuse("{.arg dispersion} needs an intercept or a covariate.")
  }
}

dispersion_spec <- function(j, family, arguments, table, book, typical) {
  name <- family$dispersion
  if (is.null(name)) {
    return(NULL)
  }
  scales <- if (is_discrete(family)) {
    overdispersion_scales(family, typical$location + mean_offset(table$mean, table$frequency))
  } else {
    dispersion_scales(j, family, arguments, table, typical$spread)
  }
  response <- among_responses(j, table)
  part <- table$dispersion
  if (length(part) > 0) {
    return(predicted_dispersion(part, table$frequency, book, name, scales, response))
  }
  shared <- identical(arguments$dispersion, "shared")
  default <- if (is_discrete(family)) {
    new_prior("lognormal", log(scales$typical), scales$width)
  } else {
    new_prior("pooled_lognormal", log(scales$typical), 0.8 * scales$width, 0.5 * scales$width)
  }
  remark <- describe_cut(family, scales$rounding)
  prior <- if (shared) {
    take_prior(book, name, default, prior_kinds$log, remark, prior_label(name, response))
  } else {
    take_priors(book, name, response, default, prior_kinds$log, remark)
  }
  c(scales, list(prior = prior, shared = shared))
}

# A heavy tail would let a component narrow without end on as many rows as it has coefficients.
predicted_dispersion <- function(part, frequency, book, name, scales, response) {
  location <- log(scales$typical) - mean_offset(part, frequency)
  typical <- list(location = location, spread = 1, width = scales$width, light = TRUE)
  prefix <- paste0("b_", name)
  rows <- cbind(part$x, part$offset %||% 0)[frequency > 0, , drop = FALSE]
  list(
    predictor = predictor_spec(part, frequency, book, name, prefix, "log", typical, response),
    rounding = scales$rounding,
    extremes = if (is.null(scales$rounding)) numeric() else c(t(extreme_rows(rows)))
  )
}

# The rows at which a linear function of the columns can be lowest: all distinct ones if they are
# few, and else the outermost in many directions.
extreme_rows <- function(x, most = 256) {
  x <- x[collapse_rows(list(x), nrow(x))$first, , drop = FALSE]
  if (nrow(x) <= most) {
    return(x)
  }
  decomposition <- qr(scale(x, scale = FALSE))
  round <- qr.Q(decomposition)[, seq_len(decomposition$rank), drop = FALSE]
  directions <- withr::with_seed(1, matrix(stats::rnorm(ncol(round) * most / 2), ncol(round)))
  ends <- function(direction) {
    along <- round %*% direction
    c(which.min(along), which.max(along))
  }
  along_axes <- c(apply(x, 2, which.min), apply(x, 2, which.max))
  x[unique(c(along_axes, apply(directions, 2, ends))), , drop = FALSE]
}

nu_spec <- function(family, response, book) {
  if (!is.null(family$nu)) {
    default <- new_prior("gamma", 2, 0.1)
    prior <- take_priors(book, "nu", response, default, prior_kinds$log, "cut off below at 1")
    list(prior = prior, typical = 10, rounding = 1)
  }
}

# The `typical` dispersion of counts with this log mean, and the `width` of its log's prior.
overdispersion_scales <- function(family, log_mean) {
  if (family$support == "successes") {
    return(list(typical = exp(2.5), width = 2.5))
  }
  # Such a shape is near 1 if the counts are nearly Poisson, and near 1 / mean if they are not.
  shift <- if (family$per_mean) log_mean / 2 else 0
  list(typical = exp(1 - shift), width = 2 + abs(shift))
}

# The same for a continuous response and, where it is tied, its `rounding` error.
dispersion_scales <- function(j, family, arguments, table, fallback) {
  rows <- component_rows(j, arguments$zeros, table)
  y <- table$y[rows, j]
  width <- residual_width(y, rows, family, table, fallback)
  gap <- if (arguments$k > 1 && length(y) > 0) rounding_gap(y, table$frequency[rows])
  # A precision varies as the square of a width does.
  power <- if (family$dispersion == "sigma") 1 else -2
  list(
    typical = width^power,
    width = 2.5 * abs(power),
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

describe_cut <- function(family, rounding) {
  if (length(rounding) == 0) {
    return("")
  }
  paste("cut off", sprintf(family$cut, toString(signif(rounding, 4))), "for tied values")
}
