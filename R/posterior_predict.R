#' Draws of predictions and of the log likelihood
#'
#' Plain matrices with a row per draw and a column per input row, as bayesplot and loo take them.
#'
#' * `posterior_predict()` draws new observations, with one class per group.
#' * `posterior_epred()` gives their mean, zero part included.
#' * `posterior_linpred()` gives the linear predictor of one component, without the zero part.
#' * `log_lik()` gives the log likelihood of one observation, or of each whole `group`.
#' * `predictive_draws()` is `posterior_predict()` as a data frame of `y_rep[i]`.
#'
#' A binomial prediction counts successes. A categorical one is the answer itself where the answers
#' are numbers, and otherwise the number of its level.
#'
#' @param object A fit from [fit_mixture()] or its relatives; for `predictive_draws()`, any fit.
#' @param newdata A data frame, or `NULL` for the fitted rows. Rows with missing values give `NA`.
#'   A fit to a bare vector or matrix takes one here too.
#' @param ndraws A whole number of draws to pick at random, or `NULL` for all, in the order of
#'   [as.data.frame.mazeru_fit()].
#' @param draw_ids A vector of whole numbers: exactly which draws to use.
#' @param conditional `TRUE` to take each row's class from its [membership()], given its response.
#'   With `group`, a customer in the fitted data is judged by that history, and a new one gets the
#'   shares.
#' @param resp A string or number that picks one of several responses, or `NULL`.
#' @param re_formula Ignored, since there are no random effects. tidybayes passes it.
#' @param transform `TRUE` to apply the inverse link.
#' @param component A whole number: which component. Needed when `k > 1`.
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
  resp = NULL,
  re_formula = NULL
) {
  check_no_dots(...)
  predicted_draws(object, "replicate", newdata, ndraws, draw_ids, conditional, resp)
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
  resp = NULL,
  re_formula = NULL
) {
  check_no_dots(...)
  predicted_draws(object, "mean", newdata, ndraws, draw_ids, conditional, resp)
}

predicted_draws <- function(fit, quantity, newdata, ndraws, draw_ids, conditional, resp) {
  classes <- classes_for(check_fit(fit), newdata, conditional)
  draw_ids <- choose_draws(fit, ndraws, draw_ids)
  pick_response(
    draws_of(fit, prediction_table(fit, newdata, classes), quantity, draw_ids, classes),
    fit,
    resp
  )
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
  resp = NULL,
  re_formula = NULL
) {
  check_no_dots(...)
  check_flag(transform)
  table <- table_for(object, newdata, response = FALSE)
  k <- object$spec$k
  if (is.null(component) && k > 1) {
    refuse(c(
      "Each of the {k} components has its own linear predictor: choose one with {.arg component}.",
      i = "For the mean over the components, use {.fn posterior_epred}."
    ))
  }
  component <- check_whole(component %||% 1, max = k, arg = "component")
  eta <- draws_of(
    object,
    table,
    "linpred",
    choose_draws(object, ndraws, draw_ids),
    component = component
  )
  link <- if (transform) families[[object$arguments$family]]$link else "identity"
  pick_response(
    switch(link, identity = eta, log = exp(eta), logit = stats::plogis(eta)),
    object,
    resp
  )
}

#' @rdname posterior_predict.mazeru_mixture
#' @export
log_lik.mazeru_mixture <- function(object, newdata = NULL, ndraws = NULL, draw_ids = NULL, ...) {
  check_no_dots(...)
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
