#' The log of a sum of exponentials
#'
#' Computes `log(sum(exp(x)))` as `max(x) + log(sum(exp(x - max(x))))`, which neither overflows nor
#' underflows. It is how a mixture's hidden class is summed out.
#'
#' @param x A numeric vector of logs.
#' @return One number; `-Inf` for an empty vector.
#' @examples
#' log(sum(exp(c(-800, -800))))
#' log_sum_exp(c(-800, -800))
#' @export
log_sum_exp <- function(x) {
  if (!is.numeric(x)) {
    refuse("{.arg x} must be numeric, not {.cls {class(x)}}.")
  }
  if (anyNA(x)) sum(x[is.na(x)], 0) else core_log_sum_exp(as.double(x))
}
