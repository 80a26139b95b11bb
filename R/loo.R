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
  check_fit(x)
  if (!is.null(cores)) {
    x$arguments$cores <- check_cores(cores)
  }
  values <- pointwise(x, "loo")
  names(values$columns) <- c("elpd", "mcse", "lpd", "pareto_k", "n_eff", "r_eff")
  at <- function(column) column[values$rows]
  elpd <- values$columns$elpd
  result <- new_criterion(
    x,
    values$rows,
    c("psis_loo", "importance_sampling_loo", "loo"),
    list(
      elpd_loo = elpd,
      mcse_elpd_loo = values$columns$mcse,
      p_loo = values$columns$lpd - elpd,
      looic = -2 * elpd,
      influence_pareto_k = values$columns$pareto_k
    ),
    estimates = c("elpd_loo", "p_loo", "looic")
  )
  result$diagnostics <- lapply(values$columns[c("pareto_k", "n_eff", "r_eff")], at)
  result["psis_object"] <- list(
    if (check_flag(save_psis)) {
      suppressWarnings(loo::psis(-expanded_log_lik(x), r_eff = result$diagnostics$r_eff))
    }
  )
  unreliable <- sum(result$diagnostics$pareto_k > 0.7)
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
  result
}

#' @rdname loo.mazeru_fit
#' @export
waic.mazeru_fit <- function(x, ...) {
  check_no_dots(...)
  values <- pointwise(check_fit(x), "waic")
  penalty <- values$columns[[2]]
  elpd <- values$columns[[1]] - penalty
  new_criterion(
    x,
    values$rows,
    c("waic", "loo"),
    list(elpd_waic = elpd, p_waic = penalty, waic = -2 * elpd)
  )
}

# `columns` has the reduced log likelihood of the distinct units; `rows` lists the observations.
pointwise <- function(fit, reduction) UseMethod("pointwise")

#' @export
pointwise.mazeru_mixture <- function(fit, reduction) {
  table <- fit$table
  rows <- if (is.null(table$group)) {
    table$index[observation_rows(fit)]
  } else {
    unit_rows(table)[observation_rows(fit)]
  }
  columns <- reduce_draws(
    fit,
    table,
    "log_lik",
    reduction,
    seq_len(draw_count(fit)),
    rows = seq_along(table$frequency),
    iterations = fit$sampling$iter_sampling
  )
  list(columns = columns, rows = rows)
}

# The input rows, or the groups, that count: each as often as it was observed.
observation_rows <- function(fit) {
  table <- fit$table
  if (!is.null(table$group)) {
    return(which(rowsum(table$frequency, table$group) > 0))
  }
  repeated_rows(table$index, fit$arguments$cells$weights %||% fit$arguments$weights)
}

repeated_rows <- function(index, weights) {
  rows <- if (anyNA(index)) which(!is.na(index)) else seq_along(index)
  if (is.null(weights)) {
    return(rows)
  }
  check_cells(
    8 * sum(weights[rows]),
    "The pointwise results",
    "The weights add up to too many observations for this."
  )
  rep(rows, weights[rows])
}

expanded_log_lik <- function(fit) {
  fit$arguments$na_action <- "exclude"
  rows <- observation_rows(fit)
  check_cells(
    draw_count(fit) * length(rows),
    "The importance weights",
    "Use {.code save_psis = FALSE}."
  )
  log_lik(fit)[, rows, drop = FALSE]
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
