#' Draws of predictions and of the log likelihood
#'
#' Plain matrices with a row per draw and a column per input row, as bayesplot and loo take them.
#'
#' * `posterior_predict()` draws new observations, with one class per group.
#' * `posterior_epred()` gives their mean, zero part included.
#' * `posterior_linpred()` gives the linear predictor of one component, without the zero part; or
#'   that of `dpar`.
#' * `log_lik()` gives the log likelihood of one observation, or of each whole `group`.
#' * `predictive_draws()` is `posterior_predict()` as a data frame of `y_rep[i]`.
#'
#' A binomial prediction counts successes. A categorical one is the answer itself where the answers
#' are numbers, and otherwise the number of its level.
#'
#' @section Missing cells:
#' With several responses, a cell that is `NA`, or whose column `newdata` lacks, is predicted from
#' the rest of its row: the other cells tell its class and, among correlated measurements, its place
#' in that class. `predict(type = "prediction")` gives an interval for its value, and each draw of
#' `posterior_predict()` is one imputation. A cell that is there is predicted as if its row were
#' new.
#'
#' @section Customers with a past:
#' In a fit with `group`, `history` tells each customer's class by the rows that have their id. It
#' is all that is used of them, whether or not they were fitted, and it does not update the
#' parameters. A customer with no row in it gets the shares. A column that the fit took its
#' `weights` from counts here too. It tells a customer's random effects in the same way. Without
#' `group`, the customers are the levels of the factor that has the most.
#'
#' @param object A fit from [fit_mixture()] or its relatives; for `predictive_draws()`, any fit.
#' @param newdata A data frame, or `NULL` for the fitted rows. A missing covariate gives `NA`.
#'   A fit to a bare vector or matrix takes one here too.
#' @param ndraws A whole number of draws to pick at random, or `NULL` for all, in the order of
#'   [as.data.frame.mazeru_fit()].
#' @param draw_ids A vector of whole numbers: exactly which draws to use.
#' @param conditional `TRUE` to take each row's class from its [membership()], given its response.
#'   With `group`, a customer in the fitted data is judged by that history, and a new one gets the
#'   shares.
#' @param history A data frame of customers' past rows, with their ids and responses, or `NULL`.
#' @param resp A string or number that picks one of several responses, or `NULL`.
#' @param re_formula The random effects to use: `NULL` for all, `NA` for none, or a formula of some
#'   of the model's terms, such as `~ (1 | shop)`. The others are set to zero.
#' @param allow_new_levels `TRUE` to draw the effects of a level that the fit has not seen from
#'   their distribution. If `newdata` lacks a factor's column, each row is then a new level.
#' @param transform `TRUE` to apply the inverse link.
#' @param component A whole number or a `known` label, to predict for a member of that class; or
#'   `NULL`. The zero part, which all classes share, still counts. A parameter of the components
#'   needs it when `k > 1`.
#' @param dpar A string that names a parameter to give in place of the mean, or `NULL`: `"mu"` or
#'   the family's own name for it; `"sigma"`, `"shape"`, `"phi"` or `"nu"`; `"zi"`, `"hu"`, `"zoi"`
#'   or `"coi"`; or `"weight"`, the share of `component`. A response without it gives `NaN`.
#' @param ... Must be empty, except that `predictive_draws()` passes it to `posterior_predict()`.
#' @return A matrix; with several responses and no `resp`, an array with a slice for each.
#'   `predictive_draws()` returns a [posterior::draws_df].
#' @examples
#' fit <- fit_mixture(n_buy ~ 1, sweets)
#' replicates <- posterior_predict(fit, ndraws = 8)
#' dim(replicates)
#' colMeans(log_lik(fit, data.frame(n_buy = c(0, 5, 20))))
#' \donttest{
#' bayesplot::ppc_dens_overlay(sweets$n_buy, replicates)
#' bayesplot::mcmc_hist(predictive_draws(fit), pars = "y_rep[1]", binwidth = 1)
#' }
#' @export
posterior_predict.mazeru_mixture <- function(
  object,
  newdata = NULL,
  ndraws = NULL,
  draw_ids = NULL,
  ...,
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
  target <- prediction_target(object, "replicate", newdata, conditional, component, dpar, history)
  predicted_draws(object, target, newdata, choose_draws(object, ndraws, draw_ids), resp)
}

#' @rdname posterior_predict.mazeru_mixture
#' @export
posterior_epred.mazeru_mixture <- function(
  object,
  newdata = NULL,
  ndraws = NULL,
  draw_ids = NULL,
  ...,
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
  predicted_draws(object, target, newdata, choose_draws(object, ndraws, draw_ids), resp)
}

predicted_draws <- function(fit, target, newdata, draw_ids, resp) {
  pick_response(draws_of_target(fit, newdata, target, draw_ids), fit, resp)
}

#' @rdname posterior_predict.mazeru_mixture
#' @export
posterior_linpred.mazeru_mixture <- function(
  object,
  transform = FALSE,
  newdata = NULL,
  ndraws = NULL,
  draw_ids = NULL,
  ...,
  component = NULL,
  dpar = NULL,
  resp = NULL,
  re_formula = NULL,
  allow_new_levels = FALSE
) {
  check_no_dots(...)
  object <- choose_effects(object, re_formula, allow_new_levels)
  quantity <- if (check_flag(transform)) "mean" else "linpred"
  target <- prediction_target(object, quantity, newdata, FALSE, component, dpar %||% "mu")
  predicted_draws(object, target, newdata, choose_draws(object, ndraws, draw_ids), resp)
}

#' @rdname posterior_predict.mazeru_mixture
#' @export
log_lik.mazeru_mixture <- function(
  object,
  newdata = NULL,
  ndraws = NULL,
  draw_ids = NULL,
  ...,
  allow_new_levels = FALSE
) {
  check_no_dots(...)
  object <- choose_effects(object, NULL, allow_new_levels)
  if (any(is_of_group(object))) {
    object <- with_new_customers(object)
  }
  table <- table_for(object, newdata)
  draw_ids <- choose_draws(object, ndraws, draw_ids)
  values <- log_lik_at(object, table, unit_rows(table), draw_ids)
  if (!is.null(table$group)) {
    colnames(values) <- id_text(table$ids)
  }
  values
}

#' @rdname posterior_predict.mazeru_mixture
#' @export
predictive_draws <- function(object, newdata = NULL, ndraws = NULL, draw_ids = NULL, ...) {
  replicates <- posterior_predict(check_fit(object), newdata, ndraws, draw_ids, ...)
  size <- dim(replicates)
  index <- if (length(size) == 2) {
    seq_len(size[2])
  } else {
    paste0(seq_len(size[2]), ",", rep(seq_len(size[3]), each = size[2]))
  }
  chains <- if (is.null(ndraws) && is.null(draw_ids)) object$sampling$chains else 1
  attributes(replicates) <- list(
    dim = c(size[1] / chains, chains, length(index)),
    dimnames = list(NULL, NULL, paste0("y_rep[", index, "]"))
  )
  posterior::as_draws_df(posterior::as_draws_array(replicates))
}
