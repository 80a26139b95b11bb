# Brings a fit that an earlier version saved up to the present format. Its draws, summaries and
# priors stay as they were. Whatever hands a fit's model to the core calls this first.
current_format <- function(fit) {
  if (fit$format == 1 && inherits(fit, "mazeru_mixture")) from_format_1(fit) else fit
}

# Format 1 stored only the reported draws, so the sampler's coordinates are recovered from them.
from_format_1 <- function(fit) {
  spec <- fit$spec
  spec$components$responses <- lapply(spec$components$responses, function(response) {
    response$mean <- predictor_from_format_1(response$mean)
    response
  })
  if (!is.null(spec$components$lkj)) {
    spec$components$covariance <- new_prior("lkj", spec$components$lkj)
  }
  spec$shares$predictor <- predictor_from_format_1(spec$shares$predictor)
  spec$zeros$gates <- lapply(spec$zeros$gates, predictor_from_format_1)
  fit$spec <- new_spec(spec, fit$table)
  fit$format <- 2L
  with_recovered_coordinates(fit)
}

with_recovered_coordinates <- function(fit) {
  variables <- fit$spec$variables
  if (!all(variables$name %in% fit$summary$variable)) {
    refuse_damaged()
  }
  reported <- matrix(0, reported_width(fit$spec), draw_count(fit))
  reported[variables$place, ] <- t(matrix(fit$draws[, , variables$name], draw_count(fit)))
  fit$coordinates <- matrix(checked(core_recover(fit$spec, reported)), ncol = draw_count(fit))
  fit
}

# Its columns were only centred, and only the intercept's default prior followed that.
predictor_from_format_1 <- function(predictor) {
  if (is.null(predictor)) {
    return(NULL)
  }
  at_means <- predictor$prior_at_means && predictor$intercept && !predictor$natural
  if (at_means && length(predictor$priors) > 0) {
    predictor$priors[[1]]$orthogonal <- TRUE
  }
  c(predictor, list(orthogonal_scales = predictor$scales, projections = numeric()))
}
