#' @rdname predict.mazeru_mixture
#' @export
residuals.mazeru_mixture <- function(
  object,
  type = "response",
  newdata = NULL,
  ...,
  ndraws = NULL,
  draw_ids = NULL,
  resp = NULL
) {
  check_no_dots(...)
  table <- table_for(object, newdata)
  y <- observed(object, table)
  y <- by_response(matrix_columns(y), object, resp)
  if (check_choice(type, c("response", "quantile")) == "response") {
    return(y - stats::fitted(object, newdata, ndraws = ndraws, draw_ids = draw_ids, resp = resp))
  }
  draw_ids <- if (is.null(c(ndraws, draw_ids))) {
    spaced_draws(object, 100)
  } else {
    choose_draws(object, ndraws, draw_ids)
  }
  probability <- function(side) {
    by_response(reduce_draws(object, table, side, "mean", draw_ids), object, resp)
  }
  p <- probability("at_most")
  discrete <- vapply(response_families(object), is_discrete, TRUE)
  if (any(discrete) || object$arguments$zeros != "none") {
    p <- p - stats::runif(length(p)) * (p - probability("below"))
  }
  replace(stats::qnorm(pmin(pmax(p, 1e-15), 1 - 1e-15)), is.na(y), NA)
}
