# The log likelihood of the rows of a table, for either kind of fit.

# A matrix of draws by `rows`.
log_lik_at <- function(fit, table, rows, draw_ids) UseMethod("log_lik_at")

#' @export
log_lik_at.mazeru_mixture <- function(fit, table, rows, draw_ids) {
  if (any(is_of_group(fit))) {
    return(integrated_log_lik(fit, table, is_of_group(fit), draw_ids, rows))
  }
  draws_of(fit, table, "log_lik", draw_ids, rows = rows, columns = 1)
}

# Reduces it over all draws, to a list of vectors with an entry for each row of the fitted table.
pointwise <- function(fit, reduction) UseMethod("pointwise")

#' @export
pointwise.mazeru_mixture <- function(fit, reduction) {
  if (always_integrates(fit, reduction)) {
    rows <- seq_along(fit$table$frequency)
    return(integrated_pointwise(fit, integrable_terms(fit), reduction, rows))
  }
  reduce_draws(
    fit,
    fit$table,
    "log_lik",
    reduction,
    choose_draws(fit),
    rows = seq_along(fit$table$frequency),
    iterations = fit$sampling$iter_sampling
  )
}
