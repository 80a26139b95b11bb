#' The log of a sum of exponentials
#'
#' Computes `log(sum(exp(x)))` or `log(exp(x) + exp(y))` with the largest term taken out first, so
#' that nothing overflows or underflows. It is how a mixture's hidden class is summed out. Both
#' forms mean what they mean in Stan.
#'
#' @param x A numeric vector or array of logs.
#' @param y `NULL` to sum over all of `x`; or a numeric vector or array of logs, to add to `x`
#'   element by element. The two have the same size, or one is a single number.
#' @return Without `y`, one number, which is `-Inf` for an empty vector. With `y`, a number for
#'   each pair.
#' @examples
#' log(sum(exp(c(-800, -800))))
#' log_sum_exp(c(-800, -800))
#'
#' # The log likelihood of three counts under a mixture
#' y <- c(0, 5, 500)
#' log_sum_exp(log(0.7) + dpois(y, 2.5, log = TRUE), log(0.3) + dpois(y, 10, log = TRUE))
#' @export
log_sum_exp <- function(x, y = NULL) {
  check_logs(x)
  if (!is.null(y)) {
    return(log_add_exp(x, check_logs(y)))
  }
  if (anyNA(x)) sum(x[is.na(x)], 0) else core_log_sum_exp(as.double(x))
}

check_logs <- function(x, arg = deparse1(substitute(x))) {
  if (!is.numeric(x)) {
    refuse("{.arg {arg}} must be numeric, not {.cls {class(x)}}.")
  }
  x
}

log_add_exp <- function(x, y) {
  if (length(x) != length(y) && length(x) != 1 && length(y) != 1) {
    refuse(c(
      "{.arg x} and {.arg y} must have the same length, not {length(x)} and {length(y)}.",
      i = "To sum over all of both, use {.code log_sum_exp(c(x, y))}."
    ))
  }
  # Equal infinities have no difference.
  gap <- ifelse(x == y, 0, abs(x - y))
  log1p(exp(-gap)) + pmax(x, y)
}
