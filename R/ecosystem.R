#' Using a fit with other packages
#'
#' These packages are optional: their methods are registered when they load. Wherever they give the
#' mean of a binomial, it is a proportion, as for [glm()]. Wherever they read the fitted rows, each
#' comes as often as its weight says.
#'
#' @section Draws:
#' * **posterior**'s functions for converting, summarising and reshaping draws take a fit, and
#'   `rhat()`, `ess_bulk()` and their relatives give a value per variable.
#' * **tidybayes** takes a fit wherever it takes draws. `add_epred_draws()`, `add_predicted_draws()`
#'   and `add_linpred_draws()` pass `ndraws`, `component` and `conditional` on to
#'   [posterior_epred.mazeru_mixture()] and its relatives.
#' * **bayesplot**'s `mcmc_*()` plots, `rhat()`, `neff_ratio()`, `log_posterior()` and
#'   `nuts_params()` take a fit. See also [pp_check.mazeru_fit()].
#' * **loo** compares and weights the results of [loo.mazeru_fit()] and [kfold.mazeru_fit()].
#'
#' @section emmeans:
#' It works on the linear predictor when `k = 1`, or when you name a `component` or a `dpar`; as
#' with brms, that leaves out the zero part. With `epred = TRUE`, the default for a mixture, it
#' works on what [posterior_epred()] gives. `resp`, `ndraws` and `draw_ids` work too. Random
#' effects are zero, unless you give `re_formula = NULL`.
#'
#' As for pscl, `mode` may be `"response"`, `"count"`, `"prob0"` or, for [fit_zip()], `"zero"`, and
#' `lin.pred = TRUE` puts the last and `"count"` on the scale of the link.
#'
#' `offset = 0` gives rates per unit of exposure. Off the scale of the link, give it in the same
#' call as the fit: a finished reference grid has its offset built in.
#'
#' @section marginaleffects:
#' `type` is `"link"`, `"count"` for the mean without the zero part, or one of the types of
#' [predict.mazeru_mixture()]. `component`, `dpar`, `resp`, `conditional`, `ndraws` and `draw_ids`
#' are honoured, as are `re_formula` and `allow_new_levels`, though marginaleffects warns that it
#' does not know them. A `dpar` can also be given as the type, as in `type = "zi"`, which draws no
#' warning.
#'
#' @section Tables and checks:
#' * **parameters**' `model_parameters()`, **bayestestR**'s `describe_posterior()` and
#'   **modelsummary** describe the variables of [coef()]. `exponentiate = TRUE` changes only the
#'   coefficients, whose names start with `b_`.
#' * **performance** has `model_performance()`, with the `metrics` `"AIC"`, `"BIC"`, `"LOOIC"`,
#'   `"R2"`, `"RMSE"` and, on request, `"WAIC"`; `r2()`; `check_zeroinflation()`;
#'   `check_overdispersion()`; `check_predictions()`; and `compare_performance()`, which takes fits
#'   one by one and not in a list. Other packages' models may follow a fit there, if you ask for
#'   metrics that they have too.
#' * **ggeffects**' `predict_response()` takes `component`, `dpar` and `resp`. As for pscl, its
#'   default `type = "fixed"` leaves out a zero part, `"zero_inflated"` includes it, and `"zi_prob"`
#'   gives its probability. Random effects are zero, but for a factor in `terms` or `condition`.
#' * **DHARMa**'s `simulateResiduals()` works, but for `refit = TRUE`. It warns of any class that
#'   is not on its own list.
#'
#' @examplesIf requireNamespace("emmeans", quietly = TRUE)
#' fit <- fit_zip(n_buy ~ price | age, sweets, k = 2)
#' emmeans::emmeans(fit, ~price, at = list(price = c(0.8, 1.2)))
#' emmeans::emmeans(fit, ~age, at = list(age = c(30, 60)), dpar = "zi", type = "response")
#' @name mazeru_ecosystem
NULL

# The fitted rows of the columns that the fit used, each as often as it was observed.
fitted_rows <- function(fit) take_rows(check_fit(fit)$arguments$data, counted_rows(fit))

# Packages hand their own arguments down to a model's methods. This refuses the others: those that
# are not `also` and that no function of the `package` takes, its methods for other models aside.
check_passed_on <- function(given, package, methods, also = NULL) {
  given <- setdiff(given, c("", NA, also))
  if (length(given) > 0) {
    namespace <- asNamespace(package)
    names <- grep(methods, names(namespace), value = TRUE, invert = TRUE)
    known <- unlist(lapply(Filter(is.function, mget(names, namespace)), formalArgs))
    check_no_others(given[is.na(charmatch(given, c(unique(known), also)))])
  }
}

# Draws by rows of what other packages ask for by `type`; for several responses or values, with a
# slice for each. `change` may alter the table of the rows first.
typed_draws <- function(
  fit,
  newdata,
  type,
  draw_ids,
  component = NULL,
  dpar = NULL,
  resp = NULL,
  conditional = FALSE,
  change = identity,
  trials = NULL
) {
  if (type == "count") {
    if (!is.null(dpar) || check_flag(conditional)) {
      refuse("The mean without the zero part takes no {.arg dpar} or {.arg conditional}.")
    }
    return(count_draws(fit, newdata, draw_ids, component, resp, change))
  }
  quantity <- c(prediction_types, link = "linpred")[[type]]
  target <- prediction_target(fit, quantity, newdata, conditional, component, dpar)
  share <- has_trials(fit$recipe$family) && target$quantity == "mean"
  # Only behind a hurdle does the share of successes depend on the number of trials.
  target$trials <- target$trials %||% trials %||% if (share && fit$arguments$zeros != "hurdle") 1
  table <- change(target_table(fit, newdata, target))
  if (type == "prob") {
    return(probability_draws(fit, table, target, draw_ids, resp))
  }
  draws <- evaluate_target(draws_of, fit, table, target, draw_ids = draw_ids)
  if (share) {
    draws <- draws / rep(table$trials[table$index], each = nrow(draws))
  }
  pick_response(draws, fit, resp)
}

# The mean over the components, without the zero part or the truncation behind a hurdle.
count_draws <- function(fit, newdata, draw_ids, component, resp, change) {
  components <- check_component(component, fit) %||% seq_len(fit$spec$k)
  logged <- names(response_families(fit)) == "lognormal"
  if (!is.null(resp)) {
    logged <- logged[response_number(fit, resp)]
  }
  terms <- lapply(components, function(k) {
    value <- function(dpar) {
      typed_draws(fit, newdata, "response", draw_ids, k, dpar, resp, change = change)
    }
    mean <- value("mu")
    if (any(logged)) {
      cells <- rep(logged, each = length(mean) / length(logged))
      mean[cells] <- exp(mean + value("sigma")^2 / 2)[cells]
    }
    if (length(components) > 1) mean * value("weight") else mean
  })
  Reduce(`+`, terms)
}

probability_draws <- function(fit, table, target, draw_ids, resp) {
  resp <- response_number(fit, resp)
  values <- possible_values(fit, resp)
  size <- length(values$codes)
  draws <- evaluate_target(
    draws_of,
    fit,
    table,
    target,
    draw_ids = draw_ids,
    columns = size,
    response = resp,
    first = 0,
    count = size
  )
  array(draws, c(dim(draws)[1:2], size), list(NULL, NULL, values$labels))
}

# Contrasts ask several times, and must see the same draws each time.
steady_draws <- function(fit, ndraws, draw_ids) {
  if (is.null(ndraws) || !is.null(draw_ids)) {
    return(choose_draws(fit, ndraws, draw_ids))
  }
  spaced_draws(fit, check_whole(ndraws, max = draw_count(fit)))
}

# A grid as new data. Its dates have become numbers, and it may lack the other parts' columns.
grid_rows <- function(fit, grid) {
  example <- take_rows(fit$arguments$data, rep(which(!is.na(fit$table$index))[1], nrow(grid)))
  for (name in intersect(names(grid), names(example))) {
    column <- grid[[name]]
    if (inherits(example[[name]], c("Date", "POSIXct")) && is.numeric(column)) {
      attributes(column) <- attributes(example[[name]])
    }
    example[[name]] <- column
  }
  ids <- setdiff(columns_used(list(fit$recipe$group), fit), columns_used(fit$recipe$variables, fit))
  example[setdiff(names(example), ids)]
}

# For a grid of covariates, which says nothing about a binomial's trials.
typical_trials <- function(fit) {
  trials <- fit$table$trials[fit$table$index[counted_rows(fit)]]
  if (!is.null(trials)) max(round(stats::median(trials)), 1)
}
