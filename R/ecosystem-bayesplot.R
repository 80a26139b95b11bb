# What bayesplot asks of a fit: the draws to plot, and diagnostics.

# bayesplot takes `as.array(fit)` and only then looks for `pars`, so it would miss the draws that
# are made when they are named, or make far too many. `frame` is that of the caller of `as.array()`,
# and `searched` are the variables for `regex_pars`; NULL, there and in the result, is all.
plotted_variables <- function(frame, searched = NULL) {
  pars <- if (environmentName(topenv(frame)) == "bayesplot") frame[["pars"]]
  if (!is.character(pars) || length(pars) == 0) {
    return(NULL)
  }
  if (length(frame[["regex_pars"]]) == 0) pars else if (!is.null(searched)) union(searched, pars)
}

# nolint start: object_name_linter.

diagnostic <- function(fit, column, pars) {
  summary <- summary(check_fit(fit), variable = pars)
  summary <- summary[summary$variable != "lprior" | !is.null(pars), ]
  stats::setNames(summary[[column]], summary$variable)
}

#' @exportS3Method bayesplot::rhat
rhat.mazeru_fit <- function(object, pars = NULL, ...) diagnostic(object, "rhat", pars)

#' @exportS3Method bayesplot::neff_ratio
neff_ratio.mazeru_fit <- function(object, pars = NULL, ...) {
  diagnostic(object, "ess_bulk", pars) / draw_count(object)
}

draw_places <- function(fit) {
  iterations <- seq_len(fit$sampling$iter_sampling)
  data.frame(
    Chain = rep(seq_len(fit$sampling$chains), each = length(iterations)),
    Iteration = iterations
  )
}

#' @exportS3Method bayesplot::log_posterior
log_posterior.mazeru_fit <- function(object, ...) {
  cbind(draw_places(check_fit(object)), Value = c(as.array(object, variable = "lp__")))
}

#' @exportS3Method bayesplot::nuts_params
nuts_params.mazeru_fit <- function(object, pars = NULL, ...) {
  nuts <- check_fit(object, "mazeru_mixture")$nuts
  pars <- vapply(pars %||% names(nuts), check_choice, "", names(nuts), "pars", USE.NAMES = FALSE)
  data.frame(
    draw_places(object),
    Parameter = in_order(rep(pars, each = draw_count(object))),
    Value = unlist(nuts[pars], use.names = FALSE)
  )
}

# nolint end
