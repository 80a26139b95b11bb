# Brings a fit that an earlier version saved up to the present format. Its draws, summaries and
# priors stay as they were. Whatever hands a fit's model to the core calls this first.
current_format <- function(fit) if (fit$format == 1) from_format_1(fit) else fit

from_format_1 <- function(fit) UseMethod("from_format_1")

# Format 1 stored only the reported draws, so the sampler's coordinates are recovered from them.
#' @export
from_format_1.mazeru_mixture <- function(fit) {
  spec <- fit$spec
  emission <- spec$components
  emission$responses <- lapply(seq_along(emission$responses), function(j) {
    response <- c(emission$responses[[j]], index = j)
    response$mean <- predictor_from_format_1(response$mean)
    response
  })
  if (!is.null(emission$lkj)) {
    emission$covariance <- new_prior("lkj", emission$lkj)
  }
  spec$components <- NULL
  spec[c("emissions", "known")] <- list(list(emission), 0)
  spec$aliased <- aliased_in_format_1(fit$table)
  spec$shares$predictor <- predictor_from_format_1(spec$shares$predictor)
  spec$zeros$gates <- lapply(spec$zeros$gates, predictor_from_format_1)
  fit$spec <- new_spec(spec, fit$table)
  fit$format <- 2L
  with_recovered_coordinates(fit)
}

aliased_in_format_1 <- function(table) {
  parts <- c(list(table$mean, table$mixing), table$gates)
  aliased <- function(part, prefix) {
    if (NCOL(part$x) > 1) {
      sprintf("%s_%s", prefix, colnames(part$x))[orthogonalise(part$x, table$frequency)$aliased]
    }
  }
  unlist(Map(aliased, parts, c("b", "b_mixing", sprintf("b_%s", names(table$gates)))))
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
