#' Fewer draws on large data
#'
#' A summary of every row costs one evaluation for each distinct row, response and draw. Where that
#' is more than twice the budget, the verbs below use only as many draws as the budget allows, at
#' least 100, and say so. With 4,000 draws this begins at 100,000 distinct rows of one response, and
#' a million rows get 200 draws. They are taken at even quantiles of `lp__` within each chain, so no
#' seed is needed.
#'
#' The budget is the option `mazeru.budget`, a number, which is 2e8 by default.
#' `options(mazeru.budget = Inf)` always uses all draws. `ndraws` or `draw_ids` overrides it.
#'
#' @section Predictions and classes:
#' [predict()][predict.mazeru_mixture], `fitted()`, `residuals()`, [membership()], `augment()` and
#' `bayes_R2()` use those draws for every row. A `history` counts among the rows. With n independent
#' draws, the Monte Carlo error of a median is 1.25 / sqrt(n) of the draws' standard deviation, and
#' that of the end of a 90% interval is 2.1 / sqrt(n): 0.09 and 0.15 with 200.
#'
#' @section Cross-validation:
#' [loo()][loo.mazeru_fit], `waic()` and [choose_k()] then use all draws again for each influential
#' observation: one whose `p_loo` or `p_waic` is above 0.01, or whose Pareto k is above 0.5. So
#' every warning rests on all draws. `mcse_elpd_loo`, `n_eff` and `pareto_k` describe the draws that
#' each observation got. `save_psis = TRUE`, `kfold()` and topic models always use all.
#' @name mazeru_large_data
NULL

# The draws that the user chose, or NULL.
chosen_draws <- function(fit, ndraws, draw_ids) {
  if (!is.null(ndraws) || !is.null(draw_ids)) choose_draws(fit, ndraws, draw_ids)
}

# All draws, unless fewer than half fit the budget for `size` values a draw.
draws_within_budget <- function(fit, size) {
  budget <- getOption("mazeru.budget", 2e8)
  if (!is.numeric(budget) || !isTRUE(budget > 0)) {
    refuse("The option {.code mazeru.budget} must be a positive number, or {.code Inf}.")
  }
  count <- max(100, floor(budget / size))
  if (2 * count >= draw_count(fit)) choose_draws(fit) else stratified_draws(fit, count)
}

# About `count` draws, as many from each chain and in their order, at even quantiles of the log
# posterior. A total over rows, such as the elpd, follows that height, and so hardly moves.
stratified_draws <- function(fit, count) {
  chains <- fit$sampling$chains
  iterations <- fit$sampling$iter_sampling
  each <- min(iterations, ceiling(count / chains))
  of_chain <- function(chain) {
    ranks <- ceiling((seq_len(each) - (chain - 0.5) / chains) * iterations / each)
    (chain - 1) * iterations + sort(order(fit$draws[, chain, "lp__"])[ranks])
  }
  unlist(lapply(seq_len(chains), of_chain))
}

# The affordable draws for some tables, with a note if they are not all.
draws_for_tables <- function(fit, ...) {
  draw_ids <- draws_within_budget(fit, max(lengths(lapply(list(...), `[[`, "y"))))
  if (length(draw_ids) < draw_count(fit)) {
    error <- signif(1.25 / sqrt(length(draw_ids)), 1)
    note(c(
      "Using {length(draw_ids)} of the {with_commas(draw_count(fit))} draws for so many rows, which
       moves an estimate by about {error} of the draws' standard deviation.",
      i = "See {.code ?mazeru_large_data} to use more."
    ))
  }
  draw_ids
}

with_all_draws <- function(code) withr::with_options(list(mazeru.budget = Inf), code)

# As `pointwise()`. A large table gets all draws only for the units that fewer cannot judge.
screened_log_lik <- function(fit, reduction) {
  table <- fit$table
  draw_ids <- draws_within_budget(fit, length(table$y))
  values <- reduce_log_lik(fit, table, reduction, draw_ids)
  if (length(draw_ids) == draw_count(fit)) {
    return(values)
  }
  again <- which(is_influential(values, reduction))
  note(c(
    "Using {length(draw_ids)} of the {with_commas(draw_count(fit))} draws for so many rows, and all
     for the {with_commas(length(again))} most influential.",
    i = "See {.code ?mazeru_large_data} for the error, and to use more."
  ))
  if (length(again) == 0) {
    return(values)
  }
  rows <- if (is.null(table$group)) again else which(table$group %in% table$group[again])
  exact <- reduce_log_lik(fit, table_rows(table, rows), reduction, choose_draws(fit))
  Map(replace, values, list(rows), exact)
}

# Whether a unit's log likelihood varies by more than 0.1, or its weights may have a heavy tail.
is_influential <- function(values, reduction) {
  if (reduction == "waic") {
    return(values[[2]] > 0.01)
  }
  values <- stats::setNames(values[1:4], c("elpd", "mcse", "lpd", "pareto_k"))
  values$lpd - values$elpd > 0.01 | values$pareto_k > 0.5
}
