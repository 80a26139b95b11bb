#' Cross-validation and WAIC
#'
#' The loo package's objects, computed row by row in the core, so that the full log likelihood is
#' never held. One observation is left out at a time, however often its row occurs; with `group`,
#' one whole group; for LDA, one purchase. On [large data][mazeru_large_data], only the influential
#' observations get all draws.
#'
#' @param x A fit.
#' @param save_psis `TRUE` to keep the importance weights, as `bayesplot::ppc_loo_*()` needs them.
#'   This holds the whole log likelihood.
#' @param cores A whole number of threads, or `NULL` for those of the fit.
#' @param ... Further fits to the same observations, to compare with `x`.
#' @return An object for [loo::loo_compare()] and [loo::loo_model_weights()]. It carries the fit's
#'   name and a hash of its response, so that comparing unlike responses warns. For several fits, a
#'   list of their `loos` and of the `diffs` between them.
#' @seealso [kfold.mazeru_fit()], [choose_k()], [mazeru_diagnostics]
#' @examples
#' mixture <- fit_mixture(n_buy ~ 1, sweets)
#' zip <- fit_zip(n_buy ~ 1, sweets)
#' loo(mixture, zip)
#' @export
loo.mazeru_fit <- function(x, ..., save_psis = FALSE, cores = NULL) {
  fits <- named_fits(x, ..., labels = substitute(list(x, ...)))
  compare_fits(fits, function(fit) {
    rows <- observation_index(fit)
    if (check_flag(save_psis)) {
      check_psis_size(fit, rows)
    }
    if (!is.null(cores)) {
      fit$arguments$cores <- check_cores(cores)
    }
    values <- if (save_psis) with_all_draws(loo_columns(fit)) else loo_columns(fit)
    result <- new_loo(fit, values)
    result["psis_object"] <- list(if (save_psis) importance_weights(fit, rows, values))
    warn_of_pareto_k(result)
    result
  })
}

new_loo <- function(fit, values) {
  rows <- observation_index(fit)
  result <- new_criterion(
    fit,
    rows,
    c("psis_loo", "importance_sampling_loo", "loo"),
    list(
      elpd_loo = values$elpd,
      mcse_elpd_loo = values$mcse,
      p_loo = values$lpd - values$elpd,
      looic = -2 * values$elpd,
      influence_pareto_k = values$pareto_k
    ),
    estimates = c("elpd_loo", "p_loo", "looic")
  )
  result$diagnostics <- lapply(values[c("pareto_k", "n_eff", "r_eff")], `[`, rows)
  result
}

# An entry for each row of the fit's table.
loo_columns <- function(fit) {
  names <- c("elpd", "mcse", "lpd", "pareto_k", "n_eff", "r_eff")
  with_steady_weights(fit, stats::setNames(pointwise(fit, "loo"), names))
}

# loo's `psis` object for some rows of the fit's table.
importance_weights <- function(fit, rows, values) {
  smoothed_weights(log_lik_at(fit, fit$table, rows, choose_draws(fit)), values$r_eff[rows])
}

smoothed_weights <- function(log_lik, r_eff) suppressWarnings(loo::psis(-log_lik, r_eff = r_eff))

# The threshold is loo's own, which depends on its version and on the number of draws.
warn_of_pareto_k <- function(result) {
  high <- loo::pareto_k_values(result)[loo::pareto_k_ids(result)]
  if (length(high) > 0) {
    caution(
      c(
        "{length(high)} Pareto k value{?s} {?is/are} too high, up to {signif(max(high), 2)}, so the
         estimate is unreliable for those observations.",
        i = "Use {.fn kfold}, and see {.code ?mazeru_diagnostics}."
      ),
      class = "mazeru_pareto_k"
    )
  }
}

#' @rdname loo.mazeru_fit
#' @export
waic.mazeru_fit <- function(x, ...) {
  compare_fits(named_fits(x, ..., labels = substitute(list(x, ...))), waic_of)
}

waic_of <- function(fit) {
  rows <- observation_index(fit)
  if (draw_count(fit) < 2) {
    refuse("WAIC needs at least two draws: raise {.arg iter_sampling}.")
  }
  values <- stats::setNames(pointwise(fit, "waic"), c("lpd", "penalty"))
  high <- sum(values$penalty[rows] > 0.4)
  if (high > 0) {
    caution(c(
      "{high} p_waic estimate{?s} {?is/are} greater than 0.4, so WAIC is unreliable.",
      i = "Use {.fn loo}."
    ))
  }
  elpd <- values$lpd - values$penalty
  columns <- list(elpd_waic = elpd, p_waic = values$penalty, waic = -2 * elpd)
  new_criterion(fit, rows, c("waic", "loo"), columns)
}

# The sum over observations, and its standard error.
total_with_error <- function(x, count) {
  moments <- weighted_moments(x, count)
  c(Estimate = moments$mean, SE = if (sum(count) > 1) moments$sd / sqrt(sum(count) - 1) else NA) *
    sum(count)
}

new_criterion <- function(fit, rows, class, columns, estimates = names(columns)) {
  count <- tabulate(rows, length(columns[[1]]))
  totals <- vapply(
    columns[estimates],
    function(x) total_with_error(x[count > 0], count[count > 0]),
    numeric(2)
  )
  result <- list(estimates = t(totals), pointwise = do.call(cbind, columns)[rows, , drop = FALSE])
  # loo's own objects still carry each estimate as an element too.
  result[c(estimates, paste0("se_", estimates))] <- t(totals)
  dims <- c(draw_count(fit), length(rows))
  structure(result, dims = dims, yhash = response_hash(fit), class = class)
}
