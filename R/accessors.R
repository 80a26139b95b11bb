#' Coefficients, their intervals, and the number of observations
#'
#' @param object,x A fit; for `vcov()`, from [fit_mixture()] or its relatives.
#' @param parm A vector of the names or numbers of some of `coef(object)`; or `NULL` for all.
#' @param level A number between 0 and 1: the mass of the central interval.
#' @param complete,use.fallback `TRUE` or `FALSE`, for R's functions that pass them. Both give the
#'   same, since no parameter is ever dropped and the count is always known.
#' @param ... Must be empty.
#' @return `coef()` returns a named vector of posterior means, `vcov()` their posterior covariance
#'   matrix, and `confint()` a matrix of their credible intervals.
#'
#'   `nobs()` returns the number of observations, frequencies included; for choices, of sets; and
#'   for LDA, of purchases. `formula()` returns the formula of the components' means or, for LDA,
#'   `item ~ customer`. `family()` returns the components' family, or `"mixed"`, and its link,
#'   and `weights()` the frequency of each input row, or `NULL`.
#' @examples
#' fit <- fit_zip(n_buy ~ price, sweets)
#' coef(fit)
#' nobs(fit)
#' @export
coef.mazeru_fit <- function(object, complete = TRUE, ...) {
  check_no_dots(...)
  check_flag(complete)
  summary <- parameter_summary(check_fit(object))
  stats::setNames(summary$mean, summary$variable)
}

#' @rdname coef.mazeru_fit
#' @export
vcov.mazeru_mixture <- function(object, complete = TRUE, ...) {
  check_no_dots(...)
  stats::cov(as.matrix(object, variable = names(stats::coef(object, complete))))
}

#' @rdname coef.mazeru_fit
#' @export
confint.mazeru_fit <- function(object, parm = NULL, level = 0.95, ...) {
  check_no_dots(...)
  names <- names(stats::coef(object))
  places <- if (is.character(parm)) match(parm, names) else parm %||% seq_along(names)
  if (anyNA(places)) {
    refuse("The fit has no parameter {.val {parm[is.na(places)]}}.")
  }
  places <- check_indices(places, length(names), "parm")
  ends <- central_intervals(object, places, check_probability(level))
  percents <- format(50 + c(-50, 50) * level, trim = TRUE, digits = 3)
  matrix(unlist(ends), ncol = 2, dimnames = list(names[places], paste(percents, "%")))
}

#' @rdname coef.mazeru_fit
#' @importFrom stats nobs
#' @export
nobs.mazeru_fit <- function(object, use.fallback = FALSE, ...) { # nolint: object_name_linter.
  check_no_dots(...)
  check_flag(use.fallback)
  table <- check_fit(object)$table
  count <- sum(table$frequency * if (is_choice(object)) table$y[, 1] else 1)
  if (count <= .Machine$integer.max) as.integer(count) else count
}

#' @rdname coef.mazeru_fit
#' @export
formula.mazeru_mixture <- function(x, ...) {
  check_no_dots(...)
  refit_arguments(check_fit(x))$formula
}

#' @rdname coef.mazeru_fit
#' @export
formula.mazeru_lda <- function(x, ...) {
  formula.mazeru_mixture(x, ...) %||% refuse("A fit to a matrix of counts has no formula.")
}

#' @rdname coef.mazeru_fit
#' @export
family.mazeru_mixture <- function(object, ...) {
  check_no_dots(...)
  name <- check_fit(object)$recipe$family
  link <- stats::make.link(if (length(name) > 1) "identity" else response_link(object, 1))
  name <- if (length(name) > 1) "mixed" else name
  structure(c(list(family = name, link = link$name), unclass(link)[1:4]), class = "family")
}

# The link from the response's own scale, which for a lognormal is not that of its `mu`.
response_link <- function(fit, resp) {
  family <- family_of(fit, resp)
  if (family$support == "positive") "log" else family$link
}

#' @rdname coef.mazeru_fit
#' @export
weights.mazeru_fit <- function(object, ...) {
  check_no_dots(...)
  arguments <- check_fit(object)$arguments
  weights <- arguments$cells$weights %||% arguments[["weights"]]
  if (arguments$na_action == "omit") weights[!is.na(object$table$index)] else weights
}
