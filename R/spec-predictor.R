# Describes a linear predictor for the core, with the default priors of its coefficients.

prior_kinds <- list(
  identity = c("real", "positive"),
  log = c("real", "positive"),
  logit = c("real", "positive", "unit")
)

# `typical` holds the predictor's `location`, its `spread`, the `width` by which the default priors
# let it vary, whether their tails are `light`, and whether it is `common` to the components.
# Without covariates it is reported as `name`, on its natural scale. `response` is its number and
# name among several.
predictor_spec <- function(part, frequency, book, name, prefix, link, typical, response = NULL) {
  spec <- unprimed_predictor(part, frequency, link, typical)
  variables <- sprintf("%s_%s", prefix, colnames(part$x))
  book$aliased <- union(book$aliased, variables[spec$aliased])
  take <- function(j, names, default, kinds, ...) {
    if (!isTRUE(typical$common) && j <= length(variables) - spec$shared) {
      return(take_priors(book, names, response, default, kinds, ...))
    }
    take_prior(book, names, default, kinds, label = prior_label(names[1], response), ...)
  }
  spec$priors <- if (spec$natural) {
    default <- switch(
      link,
      identity = new_prior("normal", typical$location, typical$width),
      log = new_prior("lognormal", typical$location, typical$width),
      logit = new_prior("beta", 1, 1)
    )
    list(take(1, name, default, prior_kinds[[link]]))
  } else {
    coefficient_priors(spec, variables, take, prefix, typical)
  }
  if (!spec$natural || link == "identity") {
    lapply(spec$priors, check_common_range)
  }
  spec
}

# The sampler has one transform for a coefficient in all components.
check_common_range <- function(prior) {
  range <- function(prior) distributions[[prior$distribution]]$support
  for (own in Filter(function(own) range(own) != range(prior), prior$own)) {
    refuse(
      "Cannot use {.code {own$text}}: it must allow the same values as the other components' prior,
       {.code {format_prior(prior)}}."
    )
  }
}

# The scales of a predictor, without its priors.
unprimed_predictor <- function(part, frequency, link, typical) {
  spec <- column_scales(part$x, frequency)
  spec$natural <- is_plain(part)
  spec$shared <- part$shared %||% 0
  spec$mean_offset <- mean_offset(part, frequency)
  spec$location <- if (spec$intercept) typical$location else 0
  spec$spread <- typical$spread
  if (!spec$intercept && link == "identity") {
    spec$spread <- sqrt(typical$spread^2 + typical$location^2)
  }
  if (spec$natural) {
    return(c(spec, list(orthogonal_scales = 1, projections = numeric())))
  }
  basis <- orthogonalise(part$x, frequency, spec)
  spec$aliased <- basis$aliased
  spec$projections <- c(basis$projections)
  # Half the gap of a column with two values, however rare one is; 1.25 sd of a normal column.
  spec$orthogonal_scales <- ifelse(
    basis$aliased,
    spec$scales,
    basis$variances / drop(abs(basis$residuals) %*% frequency) * sum(frequency)
  )
  spec
}

coefficient_priors <- function(spec, variables, take, prefix, typical) {
  kinds <- if (prefix == "b_mixing") "real" else prior_kinds$identity
  # Without an intercept, the slopes must reach the predictor's location too.
  width <- sqrt(typical$width^2 + if (spec$intercept) 0 else typical$location^2)
  law <- function(...) {
    if (isTRUE(typical$light)) new_prior("normal", ...) else new_prior("student_t", 3, ...)
  }
  lapply(seq_along(variables), function(j) {
    if (spec$intercept && j == 1) {
      default <- law(typical$location, width)
      remark <- "for the predictor at the covariates' means"
      names <- variables[j]
    } else {
      default <- law(0, width / (2 * spec$orthogonal_scales[j]))
      remark <- if (length(variables) > 1 + spec$intercept) "on the orthogonalised design" else ""
      names <- c(variables[j], if (variables[j] != paste0(prefix, "_Intercept")) prefix)
    }
    take(j, names, c(default, orthogonal = TRUE), kinds, default_remark = remark)
  })
}

# The predictor of the shares or of a gate.
logit_spec <- function(part, frequency, book, name, prefix, location, response = NULL) {
  typical <- list(location = location, spread = 1, width = 2.5, common = TRUE)
  predictor_spec(part, frequency, book, name, prefix, "logit", typical, response)
}
