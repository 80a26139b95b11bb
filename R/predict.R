#' Predictions, fitted values and residuals
#'
#' Summaries over the draws, with an entry per input row. They never hold all draws of all rows, so
#' they work on data of any size.
#'
#' @inheritParams posterior_predict.mazeru_mixture
#' @param object A fit from [fit_mixture()] or its relatives; for `simulate()`, any fit.
#' @param type A string. For `predict()`: `"response"`, the mean; `"prediction"`, a new observation;
#'   `"zero"`, the probability of a zero of any kind; or `"structural"`, that of a zero from the
#'   zero part. For `residuals()`: `"response"`, observed minus fitted; or `"quantile"`, randomised
#'   quantile residuals, which are standard normal if the model is right. Those use 100 evenly
#'   spaced draws unless you choose others.
#' @param prob A number between 0 and 1: the mass of the central interval.
#' @param nsim A whole number of simulated data sets.
#' @param seed A whole number for [set.seed()], or `NULL`.
#' @param ... Must be empty.
#' @return `predict()` returns a data frame of `estimate` (the posterior mean), `lower` and `upper`;
#'   with several responses and no `resp`, those columns for each, as `estimate.<response>`.
#'   `fitted()` and `residuals()` return a vector, or a matrix for several responses. `simulate()`
#'   returns a data frame with a column per data set.
#' @examples
#' fit <- fit_zip(n_buy ~ price, sweets, k = 2)
#' prices <- data.frame(price = c(0.8, 1, 1.2))
#' predict(fit, prices)
#' predict(fit, prices, type = "zero")
#' qqnorm(residuals(fit, type = "quantile"))
#' @export
predict.mazeru_mixture <- function(
  object,
  newdata = NULL,
  type = "response",
  ...,
  prob = 0.9,
  ndraws = NULL,
  draw_ids = NULL,
  conditional = FALSE,
  resp = NULL
) {
  check_no_dots(...)
  quantities <- c(
    response = "mean",
    prediction = "replicate",
    zero = "zero",
    structural = "structural"
  )
  quantity <- quantities[[check_choice(type, names(quantities))]]
  classes <- classes_for(check_fit(object), newdata, conditional)
  if (type == "structural" && object$arguments$zeros == "none") {
    refuse(c(
      "This model has no zero part, so no structural zeros.",
      i = "Use {.code type = \"zero\"}, or {.fn fit_zip}."
    ))
  }
  values <- reduce_draws(
    object,
    prediction_table(object, newdata, classes),
    quantity,
    "interval",
    choose_draws(object, ndraws, draw_ids),
    classes,
    prob = check_probability(prob)
  )
  names <- c("estimate", "lower", "upper")
  if (!is.null(resp)) {
    values <- values[3 * response_number(object, resp) - 2:0]
  }
  if (length(values) > 3) {
    names <- paste0(names, ".", rep(colnames(object$table$y), each = 3))
  }
  new_frame(stats::setNames(values, names))
}

#' @rdname predict.mazeru_mixture
#' @export
fitted.mazeru_mixture <- function(
  object,
  newdata = NULL,
  ...,
  ndraws = NULL,
  draw_ids = NULL,
  conditional = FALSE,
  resp = NULL
) {
  check_no_dots(...)
  draw_ids <- choose_draws(check_fit(object), ndraws, draw_ids)
  by_response(fitted_means(object, newdata, draw_ids, conditional), object, resp)
}

# A vector of posterior means for each response.
fitted_means <- function(fit, newdata, draw_ids, conditional = FALSE, ...) {
  classes <- classes_for(fit, newdata, conditional)
  reduce_draws(fit, prediction_table(fit, newdata, classes, ...), "mean", "mean", draw_ids, classes)
}
