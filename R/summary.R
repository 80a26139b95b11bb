#' Print and summarise a fit
#'
#' `print()` gives the sizes of the classes, the model in words and formulas, a column of estimates
#' for each class, and diagnostics. A yes-or-no item has one row, for the yes. Where the
#' posterior has distinct modes, it lists each with its share. `summary()` gives the table as data.
#'
#' @param x,object A fit.
#' @param digits A whole number of significant digits.
#' @param max_rows A whole number: the most rows, or topics, to print.
#' @param variable A character vector of names, with or without their indices, or `NULL` for all.
#' @param ... Must be empty.
#' @return `summary()` returns a data frame with the columns of [posterior::summarise_draws()].
#' @seealso [mazeru_diagnostics]
#' @examples
#' fit <- fit_mixture(n_buy ~ 1, sweets)
#' print(fit, digits = 2)
#' summary(fit, variable = "lambda")
#' @export
summary.mazeru_fit <- function(object, variable = NULL, ...) {
  check_no_dots(...)
  check_fit(object)
  if (is.null(variable)) {
    return(object$summary)
  }
  draws <- as.array(object, variable = variable)
  names <- dimnames(draws)$variable
  if (all(names %in% object$summary$variable)) {
    return(take_rows(object$summary, match(names, object$summary$variable)))
  }
  new_frame(c(
    list(variable = names),
    supervised(core_summarise, draws, nrow(draws), ncol(draws), label = "Summarising")
  ))
}

parameter_summary <- function(fit) fit$summary[!fit$summary$variable %in% c("lprior", "lp__"), ]

# Central intervals of some variables, as a list of `lower` and `upper`.
central_intervals <- function(fit, variables, prob) UseMethod("central_intervals")

#' @export
central_intervals.mazeru_fit <- function(fit, variables, prob) {
  if (prob == 0.9) {
    return(list(lower = fit$summary$q5[variables], upper = fit$summary$q95[variables]))
  }
  draws <- fit$draws[, fit$reported_chains %||% TRUE, variables, drop = FALSE]
  column_intervals(matrix(draws, nrow(draws) * ncol(draws)), prob)[c("lower", "upper")]
}

# The median `estimate` of each column of draws, with a central interval.
column_intervals <- function(draws, prob) {
  values <- matrix(supervised(core_intervals, draws, nrow(draws), prob, label = "Summarising"), 3)
  list(estimate = values[1, ], lower = values[2, ], upper = values[3, ])
}
