#' Predictions, fitted values and residuals
#'
#' Summaries over the draws, with an entry per input row. They never hold all draws of all rows, so
#' they work on data of any size. On [large data][mazeru_large_data] they use fewer draws
#' by default, and say so.
#'
#' An estimate is the posterior median, which a few wild draws cannot move, and which always lies in
#' its interval. So for `type = "response"` it is the median over the draws of the row's mean, and
#' for `"prediction"` it is the middle of the new observations: for counts, often 0.
#'
#' @inheritSection posterior_predict.mazeru_mixture Missing cells
#' @inheritSection posterior_predict.mazeru_mixture Customers with a past
#' @inheritParams posterior_predict.mazeru_mixture
#' @param object A fit from [fit_mixture()] or its relatives; for `simulate()`, any fit.
#' @param type A string. For `predict()`: `"response"`, the mean; `"prediction"`, a new observation;
#'   `"zero"`, the probability of a zero of any kind; `"structural"`, that of a zero from the zero
#'   part; or `"prob"`, that of each value of a discrete response. For `residuals()`: `"response"`,
#'   observed minus fitted; or `"quantile"`, randomised quantile residuals, which are standard
#'   normal if the model is right. Those use 100 evenly spaced draws unless you choose others.
#' @param at A vector of the values for `type = "prob"`, or `NULL` for all levels, or for the counts
#'   from 0 to the largest that was fitted.
#' @param prob A number between 0 and 1: the mass of the central interval.
#' @param nsim A whole number of simulated data sets.
#' @param seed A whole number for [set.seed()], or `NULL`.
#' @param ... Must be empty, except that `simulate()` passes it to [posterior_predict()].
#' @return `predict()` returns a data frame of `estimate`, `lower` and `upper`; with several
#'   responses and no `resp`, those columns for each, as `estimate.<response>`. For `"prob"` it has
#'   a column per value, of posterior means, so that those of all values sum to 1.
#'   `fitted()` and `residuals()` return a vector, or a matrix for several responses. `simulate()`
#'   returns a data frame with a column per data set.
#' @examples
#' fit <- fit_zip(n_buy ~ price, sweets, k = 2)
#' prices <- data.frame(price = c(0.8, 1, 1.2))
#' predict(fit, prices)
#' predict(fit, prices, type = "zero")
#' predict(fit, prices, component = 2)
#' predict(fit, prices, type = "prob", at = 0:3)
#' qqnorm(residuals(fit, type = "quantile"))
#'
#' trips <- data.frame(id = rep(1:40, 5), bought = rbinom(200, 1, c(0.1, 0.7)))
#' loyalty <- fit_mixture(bought ~ 1, trips, family = "binomial", group = ~id)
#' past <- data.frame(id = "Sato", bought = rep(0, 9))
#' predict(loyalty, data.frame(id = c("Sato", "a prospect")), history = past)
#'
#' geyser <- fit_mixture(faithful, family = "gaussian")
#' predict(geyser, data.frame(eruptions = c(2, 4.5)), type = "prediction", resp = "waiting")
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
  history = NULL,
  component = NULL,
  dpar = NULL,
  resp = NULL,
  at = NULL,
  re_formula = NULL,
  allow_new_levels = FALSE
) {
  check_no_dots(...)
  object <- choose_effects(object, re_formula, allow_new_levels, history)
  quantity <- prediction_types[[check_choice(type, names(prediction_types))]]
  target <- prediction_target(object, quantity, newdata, conditional, component, dpar, history)
  draw_ids <- chosen_draws(object, ndraws, draw_ids)
  if (if (type == "prob") !missing(prob) else !is.null(at)) {
    refuse("{.arg at} is for {.code type = \"prob\"}, and {.arg prob} for the other types.")
  }
  if (type == "prob") {
    return(mean_probabilities(object, newdata, target, draw_ids, resp, at))
  }
  values <- reduce_target(
    object,
    newdata,
    target,
    reduction = "interval",
    draw_ids = draw_ids,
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
  history = NULL,
  component = NULL,
  dpar = NULL,
  resp = NULL,
  re_formula = NULL,
  allow_new_levels = FALSE
) {
  check_no_dots(...)
  object <- choose_effects(object, re_formula, allow_new_levels, history)
  target <- prediction_target(object, "mean", newdata, conditional, component, dpar, history)
  draw_ids <- chosen_draws(object, ndraws, draw_ids)
  by_response(fitted_medians(object, newdata, draw_ids, target), object, resp)
}

# A vector of posterior medians for each response.
fitted_medians <- function(fit, newdata, draw_ids, target = NULL, ...) {
  target <- target %||% prediction_target(fit, "mean", newdata)
  reduce_target(fit, newdata, target, reduction = "median", draw_ids = draw_ids, ...)
}

# The core's quantity behind each `type`.
prediction_types <- c(
  response = "mean",
  prediction = "replicate",
  zero = "zero",
  structural = "structural",
  prob = "probabilities"
)
