#' The priors that a fit used, and how much they matter
#'
#' @section Sensitivity:
#' How fast a variable's posterior would move and narrow, in its own standard deviations, if its
#' prior were raised to a higher power. Below 0.1 the prior hardly matters. A variable about which
#' the data say nothing has about 0.5, and one that its prior pulls away from the data has more.
#' It is computed from the draws, to within about 0.03, and is the largest over the components.
#'
#' @param object A fit.
#' @param x The result of `prior_summary()`.
#' @param ... Must be empty for `prior_summary()`; ignored by `print()`.
#' @return A data frame of `variable`, `prior`, `source` (`"user"` or `"default"`), `note`, which
#'   shows any cut for tied values, and, except for LDA, `sensitivity`.
#' @seealso [mazeru_priors]
#' @examples
#' prior_summary(fit_mixture(waiting ~ 1, faithful, family = "gaussian"))
#' @export
prior_summary.mazeru_fit <- function(object, ...) {
  check_no_dots(...)
  priors <- check_fit(object)$priors
  if (inherits(object, "mazeru_mixture")) {
    priors$sensitivity <- prior_sensitivity(current_format(object))
  }
  structure(priors, class = c("mazeru_prior_summary", "data.frame"))
}

# For each prior, that of the most sensitive variable under it; NA if it is integrated out.
prior_sensitivity <- function(fit) {
  request <- list(draws = core_parameters(fit, spaced_draws(fit, 4000)))
  variables <- fit$spec$variables
  values <- checked(core_sensitivity(fit$spec, request))[variables$place]
  rows <- factor(prior_rows(variables, fit$priors), seq_len(nrow(fit$priors)))
  as.vector(tapply(values, rows, max))
}

# A sentence for each stated prior that the data contradict.
conflict_advice <- function(fit) {
  sprintf(
    "The prior %s ~ %s is in conflict with the data, and pulls the estimate away from them. Check
     its units, or widen it: see prior_summary().",
    fit$priors$variable[fit$conflicts],
    fit$priors$prior[fit$conflicts]
  )
}

#' @rdname prior_summary.mazeru_fit
#' @export
print.mazeru_prior_summary <- function(x, ...) {
  if (!all(c("variable", "prior", "source", "note") %in% names(x))) {
    return(NextMethod())
  }
  notes <- ifelse(x$note == "", "", paste0("; ", x$note))
  variables <- format(x$variable, justify = "right")
  sensitivity <- x$sensitivity %||% NA_real_
  sensitivity <- ifelse(is.na(sensitivity), "", sprintf("  sensitivity %.2f", sensitivity))
  priors <- format(paste0(format(x$prior), sensitivity))
  writeLines(sprintf("%s ~ %s  (%s%s)", variables, priors, x$source, notes))
  invisible(x)
}
