#' Cross-validation and WAIC
#'
#' The loo package's objects, computed row by row in the core, so that the full log likelihood is
#' never held. One observation is left out at a time, however often its row occurs; with `group`,
#' one whole group; for LDA, one purchase.
#'
#' @param x A fit.
#' @param save_psis `TRUE` to keep the importance weights, as `bayesplot::ppc_loo_*()` needs them.
#'   This holds the whole log likelihood.
#' @param cores A whole number of threads, or `NULL` for those of the fit.
#' @param ... Must be empty.
#' @return An object for [loo::loo_compare()] and [loo::loo_model_weights()].
#' @seealso [choose_k()], [mazeru_diagnostics]
#' @examples
#' mixture <- fit_mixture(n_buy ~ 1, sweets)
#' zip <- fit_zip(n_buy ~ 1, sweets)
#' loo::loo_compare(loo(mixture), loo(zip))
#' @export
loo.mazeru_fit <- function(x, ..., save_psis = FALSE, cores = NULL) {
  check_no_dots(...)
  rows <- observation_index(check_fit(x))
  if (check_flag(save_psis)) {
    check_psis_size(x, rows)
  }
  if (!is.null(cores)) {
    x$arguments$cores <- check_cores(cores)
  }
  values <- loo_columns(x)
  result <- new_criterion(
    x,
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
  result["psis_object"] <- list(if (save_psis) importance_weights(x, rows, values))
  warn_of_pareto_k(result$diagnostics$pareto_k)
  result
}

# An entry for each row of the fit's table.
loo_columns <- function(fit) {
  stats::setNames(pointwise(fit, "loo"), c("elpd", "mcse", "lpd", "pareto_k", "n_eff", "r_eff"))
}

# loo's `psis` object for some rows of the fit's table.
importance_weights <- function(fit, rows, values) {
  log_lik <- log_lik_at(fit, fit$table, rows, choose_draws(fit))
  suppressWarnings(loo::psis(-log_lik, r_eff = values$r_eff[rows]))
}

warn_of_pareto_k <- function(pareto_k) {
  unreliable <- sum(pareto_k > 0.7)
  if (unreliable > 0) {
    caution(
      c(
        "{unreliable} Pareto k value{?s} {?is/are} above 0.7, so the estimate is unreliable for
         those observations.",
        i = "See {.code ?mazeru_diagnostics}."
      ),
      class = "mazeru_pareto_k"
    )
  }
}

#' @rdname loo.mazeru_fit
#' @export
waic.mazeru_fit <- function(x, ...) {
  check_no_dots(...)
  rows <- observation_index(check_fit(x))
  if (draw_count(x) < 2) {
    refuse("WAIC needs at least two draws: raise {.arg iter_sampling}.")
  }
  values <- stats::setNames(pointwise(x, "waic"), c("lpd", "penalty"))
  elpd <- values$lpd - values$penalty
  columns <- list(elpd_waic = elpd, p_waic = values$penalty, waic = -2 * elpd)
  new_criterion(x, rows, c("waic", "loo"), columns)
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
  structure(result, dims = c(draw_count(fit), length(rows)), class = class)
}
