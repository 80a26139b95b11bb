#' Tidy tables of a fit
#'
#' @param x A fit; for `tidy()` here, from [fit_mixture()] or its relatives. See also
#'   [tidy.mazeru_lda()].
#' @param conf.level A number between 0 and 1: the mass of the central interval.
#' @param conf.int `FALSE` to leave out the interval.
#' @param exponentiate `TRUE` to give the coefficients, whose names start with `b_`, and their
#'   intervals as ratios. Other parameters stay as they are, and so does every `std.error`.
#' @param ... Must be empty.
#' @return Data frames. `tidy()` has a row per parameter: `term`, the posterior mean `estimate`, its
#'   standard deviation `std.error`, `conf.low`, `conf.high`, `rhat` and `ess_bulk`. Then come
#'   what its indices stand for, or `NA`: its `class`, a number or with `known` a label; its
#'   `response` among several, or both for a correlation; and its `level`. `glance()` has one row:
#'   `nobs`, `k`, `ndraws`, `max_rhat`, `min_ess_bulk` and `converged`. But for LDA, it
#'   adds [logLik()], `AIC`, `BIC` and the relative `entropy` of [membership()]: 1 if every unit's
#'   class is certain, and 0 if all classes are equally likely. On large data that uses fewer draws.
#' @seealso [augment.mazeru_mixture()], [class_profiles()]
#' @examples
#' fit <- fit_mixture(n_buy ~ 1, sweets)
#' tidy(fit)
#' glance(fit)
#' @export
tidy.mazeru_mixture <- function(
  x,
  conf.level = 0.9, # nolint: object_name_linter.
  ...,
  conf.int = TRUE, # nolint: object_name_linter.
  exponentiate = FALSE
) {
  check_no_dots(...)
  summary <- parameter_summary(check_fit(x))
  table <- new_frame(c(
    list(term = summary$variable, estimate = summary$mean, std.error = summary$sd),
    interval_columns(x, seq_len(nrow(summary)), conf.int, conf.level),
    summary[c("rhat", "ess_bulk")]
  ))
  labels <- variable_labels(x)
  table$class <- labels$component
  if (length(x$recipe$labels) > 0) {
    table$class <- class_names(x)[table$class]
  }
  table[c("response", "level")] <- labels[c("response", "level")]
  if (check_flag(exponentiate)) {
    rows <- is_coefficient(table$term)
    columns <- grep("^(estimate|conf)", names(table))
    table[rows, columns] <- exp(table[rows, columns])
  }
  table
}

interval_columns <- function(fit, variables, wanted, level) {
  if (check_flag(wanted, "conf.int")) {
    ends <- central_intervals(fit, variables, check_probability(level, "conf.level"))
    stats::setNames(ends, c("conf.low", "conf.high"))
  }
}

is_coefficient <- function(variables) startsWith(variables, "b_")

#' @rdname tidy.mazeru_mixture
#' @export
glance.mazeru_fit <- function(x, ...) {
  check_no_dots(...)
  worst <- worst_diagnostics(check_fit(x))
  new_frame(list(
    nobs = stats::nobs(x),
    k = x$arguments$k,
    ndraws = draw_count(x),
    max_rhat = worst$rhat,
    min_ess_bulk = worst$ess_bulk,
    converged = length(convergence_problems(x)) == 0
  ))
}

#' @export
glance.mazeru_mixture <- function(x, ...) {
  table <- NextMethod()
  highest <- if (!x$arguments$prior_only) unless_out_of_reach(suppressWarnings(stats::logLik(x)))
  table[c("logLik", "AIC", "BIC")] <- if (is.null(highest)) {
    NA_real_
  } else {
    list(as.numeric(highest), stats::AIC(highest), stats::BIC(highest))
  }
  table$entropy <- relative_entropy(x)
  table
}
