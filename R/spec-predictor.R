# Describes a linear predictor for the core, with the default priors of its coefficients.

prior_kinds <- list(
  identity = c("real", "positive"),
  log = c("real", "positive"),
  logit = c("real", "positive", "unit")
)

# `typical` holds the predictor's `location`, its `spread`, and the `width` by which the default
# priors let it vary. Without covariates it is reported as `name`, on its natural scale.
predictor_spec <- function(part, frequency, book, name, prefix, link, typical, label = name) {
  spec <- unprimed_predictor(part, frequency, link, typical)
  spec$priors <- if (spec$natural) {
    default <- switch(
      link,
      identity = new_prior("normal", typical$location, typical$width),
      log = new_prior("lognormal", typical$location, typical$width),
      logit = new_prior("beta", 1, 1)
    )
    list(take_prior(book, name, default, prior_kinds[[link]], label = label))
  } else {
    coefficient_priors(spec, sprintf("%s_%s", prefix, colnames(part$x)), book, prefix, typical)
  }
  spec
}

# The scales of a predictor, without its priors.
unprimed_predictor <- function(part, frequency, link, typical) {
  spec <- column_scales(part$x, frequency)
  spec$natural <- is_plain(part)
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
  spec$aliased <- colnames(part$x)[basis$aliased]
  spec$projections <- c(basis$projections)
  # Half the gap of a column with two values, however rare one is; 1.25 sd of a normal column.
  spec$orthogonal_scales <- ifelse(
    basis$aliased,
    spec$scales,
    basis$variances / drop(abs(basis$residuals) %*% frequency) * sum(frequency)
  )
  spec
}

coefficient_priors <- function(spec, variables, book, prefix, typical) {
  kinds <- if (prefix == "b_mixing") "real" else prior_kinds$identity
  # Without an intercept, the slopes must reach the predictor's location too.
  width <- sqrt(typical$width^2 + if (spec$intercept) 0 else typical$location^2)
  lapply(seq_along(variables), function(j) {
    if (spec$intercept && j == 1) {
      default <- new_prior("student_t", 3, typical$location, width)
      remark <- "for the predictor at the covariates' means"
      names <- variables[j]
    } else {
      default <- new_prior("student_t", 3, 0, width / (2 * spec$orthogonal_scales[j]))
      remark <- if (length(variables) > 1 + spec$intercept) "on the orthogonalised design" else ""
      names <- c(variables[j], prefix)
    }
    take_prior(book, names, c(default, orthogonal = TRUE), kinds, default_remark = remark)
  })
}

# The predictor of the shares or of a gate.
logit_spec <- function(part, frequency, book, name, prefix, location) {
  typical <- list(location = location, spread = 1, width = 2.5)
  predictor_spec(part, frequency, book, name, prefix, "logit", typical)
}
