#' Coefficients and the number of observations
#'
#' @param object,x A fit; for `vcov()`, from [fit_mixture()] or its relatives.
#' @param ... Ignored.
#' @return `coef()` returns a named vector of posterior means, and `vcov()` their posterior
#'   covariance matrix. `nobs()` returns the number of observations, frequencies included; for LDA,
#'   of purchases. `formula()` returns the formula of the components' means or, for LDA,
#'   `item ~ customer`.
#' @examples
#' fit <- fit_zip(n_buy ~ price, sweets)
#' coef(fit)
#' nobs(fit)
#' @export
coef.mazeru_fit <- function(object, ...) {
  summary <- parameter_summary(check_fit(object))
  stats::setNames(summary$mean, summary$variable)
}

#' @rdname coef.mazeru_fit
#' @export
vcov.mazeru_mixture <- function(object, ...) {
  stats::cov(as.matrix(object, variable = names(stats::coef(object))))
}

#' @rdname coef.mazeru_fit
#' @importFrom stats nobs
#' @export
nobs.mazeru_fit <- function(object, ...) {
  count <- sum(check_fit(object)$table$frequency)
  if (count <= .Machine$integer.max) as.integer(count) else count
}

#' @rdname coef.mazeru_fit
#' @export
formula.mazeru_mixture <- function(x, ...) refit_arguments(check_fit(x))$formula

#' @rdname coef.mazeru_fit
#' @export
formula.mazeru_lda <- function(x, ...) {
  formula.mazeru_mixture(x) %||% refuse("A fit to a matrix of counts has no formula.")
}
