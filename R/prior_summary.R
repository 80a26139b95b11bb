#' The priors that a fit used
#'
#' @param object A fit.
#' @param x The result of `prior_summary()`.
#' @param ... Ignored.
#' @return A data frame of `variable`, `prior`, `source` (`"user"` or `"default"`) and `note`, which
#'   shows any cut for tied values.
#' @seealso [mazeru_priors]
#' @examples
#' prior_summary(fit_mixture(waiting ~ 1, faithful, family = "gaussian"))
#' @export
prior_summary.mazeru_fit <- function(object, ...) {
  structure(check_fit(object)$priors, class = c("mazeru_prior_summary", "data.frame"))
}

#' @rdname prior_summary.mazeru_fit
#' @export
print.mazeru_prior_summary <- function(x, ...) {
  if (!all(c("variable", "prior", "source", "note") %in% names(x))) {
    return(NextMethod())
  }
  notes <- ifelse(x$note == "", "", paste0("; ", x$note))
  variables <- format(x$variable, justify = "right")
  writeLines(sprintf("%s ~ %s  (%s%s)", variables, format(x$prior), x$source, notes))
  invisible(x)
}
