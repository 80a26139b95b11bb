#' K-fold cross-validation
#'
#' Refits the model `K` times, each time without one fold, and scores that fold. Use it where
#' [loo()] warns, or to ask how well the model predicts a whole new shop or region. The refits run
#' under your [future::plan()], and the results do not depend on it. Random folds come from R's
#' generator, so [set.seed()] fixes them.
#'
#' The observations are those of [loo()], so a fit's own `group` is never split. Every refit knows
#' all the levels of the factors: the prior predicts a level that lies wholly in the fold.
#'
#' @param x A fit.
#' @param ... Further fits to the same observations, which get the same folds.
#' @param K A whole number of folds, or `NULL` for 10, or for as many as there are units if fewer.
#' @param folds A vector with the fold of each input row, or `NULL` for random folds.
#' @param group The rows to keep together in random folds: a one-sided formula or a string that
#'   names a column which the fit used, a vector with a value per input row, or `NULL`.
#' @return An object for [loo::loo_compare()], with the fold of each observation as its attribute
#'   `folds`. For several fits, a list of their `loos` and of the `diffs` between them.
#' @examples
#' fit <- fit_zip(n_buy ~ price, sweets)
#' kfold(fit, K = 5)
#' kfold(fit, K = 5, group = sweets$age %/% 5)
#' @export
kfold.mazeru_fit <- function(x, ..., K = NULL, folds = NULL, group = NULL) { # nolint: object_name.
  fits <- named_fits(x, ..., labels = substitute(list(x, ...)))
  folds <- if (is.null(folds)) {
    random_folds(x, K, group)
  } else if (is.null(K) && is.null(group)) {
    unit_codes(x, folds, "folds")
  } else {
    refuse("{.arg folds} fixes the folds, so leave out {.arg K} and {.arg group}.")
  }
  if (any(lengths(lapply(fits, observation_rows)) != length(folds))) {
    refuse("The fits must have the same observations.")
  }
  compare_fits(fits, function(fit) cross_validate(fit, folds))
}

random_folds <- function(fit, count, group) {
  units <- if (is.null(group)) seq_along(observation_rows(fit)) else unit_codes(fit, group, "group")
  size <- max(units)
  if (size < 2) {
    refuse("Cross-validation needs at least two observations.")
  }
  count <- check_whole(count %||% min(size, 10), min = 2, max = size, arg = "K")
  sample(rep_len(seq_len(count), size))[units]
}

# Numbers the `values` of the input rows, and gives the number of each observation.
unit_codes <- function(fit, values, arg) {
  table <- fit$table
  if (is_one_sided(values)) {
    values <- deparse1(values[[2]])
  }
  cases <- list(size = length(table$index), rows = counted_rows(fit))
  values <- case_values(values, arg, fit, NULL, cases)
  codes <- match(values, sort(unique(values)))
  if (anyNA(codes) || max(codes) < 2) {
    refuse("{.arg {arg}} must have at least two values, and none missing.")
  }
  if (is.null(table$group)) {
    return(codes)
  }
  groups <- table$group[table$index[cases$rows]]
  if (any(codes != codes[match(groups, groups)])) {
    refuse("{.arg {arg}} must be constant within each {.field {deparse1(fit$recipe$group)}}.")
  }
  codes[match(observation_rows(fit), groups)]
}

cross_validate <- function(fit, folds) {
  if (isTRUE(fit$arguments$prior_only) || draw_count(fit) < 2) {
    refuse("Cross-validation needs a fit to the data, with at least two draws.")
  }
  held <- split(observation_rows(fit), folds)
  # The refits have the fit's seed: R's generator goes unused.
  trials <- future.apply::future_lapply(
    held,
    score_fold,
    fit = fit,
    future.seed = NULL,
    future.globals = FALSE,
    future.packages = "mazeru"
  )
  failed <- sum(!vapply(trials, `[[`, TRUE, "converged"))
  if (failed > 0) {
    caution(c(
      "{failed} of the {length(held)} refits did not converge.",
      i = "Raise {.arg steps_per_draw} or {.arg iter_sampling} in the fit."
    ))
  }
  elpd <- unsplit(lapply(trials, `[[`, "elpd"), folds)
  lpd <- with_all_draws(pointwise(fit, "waic"))[[1]][observation_index(fit)]
  columns <- list(elpd_kfold = elpd, p_kfold = lpd - elpd, kfoldic = -2 * elpd)
  result <- new_criterion(fit, seq_along(elpd), c("kfold", "loo"), columns)
  structure(result, K = length(held), folds = folds)
}

# The log predictive density of some `units`, from a refit without them.
score_fold <- function(units, fit) {
  table <- fit$table
  rows <- units
  if (!is.null(table$group)) {
    rows <- counted_rows(fit)
    rows <- rows[table$group[table$index[rows]] %in% units]
  }
  arguments <- refit_arguments(fit)
  arguments$seed <- fit$sampling$seed
  refit <- withCallingHandlers(
    refit_without(fit, arguments, rows),
    mazeru_warning = function(w) invokeRestart("muffleWarning"),
    mazeru_message = function(m) invokeRestart("muffleMessage")
  )
  refit$table$fitted_frequency <- refit$table$frequency
  refit$table$frequency <- refit$table$frequency + held_out_counts(refit$table, rows)
  list(
    elpd = with_all_draws(pointwise(refit, "waic"))[[1]][unit_rows(refit$table)[units]],
    converged = length(convergence_problems(refit)) == 0
  )
}

refit_without <- function(fit, arguments, rows) {
  if (inherits(fit, "mazeru_mixture")) {
    return(fit_model(c(arguments, list(held_out = rows))))
  }
  refit_topics_without(fit, rows)
}
