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

# Reduces it over the draws, to a list of vectors with an entry for each row of the fitted table.
pointwise <- function(fit, reduction) UseMethod("pointwise")

#' @export
pointwise.mazeru_mixture <- function(fit, reduction) {
  if (always_integrates(fit, reduction)) {
    rows <- seq_along(fit$table$frequency)
    return(integrated_pointwise(fit, integrable_terms(fit), reduction, rows))
  }
  screened_log_lik(fit, reduction)
}

# `draw_ids` has as many draws from each chain.
reduce_log_lik <- function(fit, table, reduction, draw_ids) {
  reduce_draws(
    fit,
    table,
    "log_lik",
    reduction,
    draw_ids,
    rows = seq_along(table$frequency),
    iterations = length(draw_ids) %/% fit$sampling$chains
  )
}
