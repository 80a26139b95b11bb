# The log likelihood of the rows of a table, for either kind of fit.

# A matrix of draws by `rows`.
log_lik_at <- function(fit, table, rows, draw_ids) UseMethod("log_lik_at")

#' @export
log_lik_at.mazeru_mixture <- function(fit, table, rows, draw_ids) {
  draws_of(fit, table, "log_lik", draw_ids, rows = rows, columns = 1)
}

#' @export
log_lik_at.mazeru_lda <- function(fit, table, rows, draw_ids) pair_draws(fit, table, rows, draw_ids)

# Reduces it over all draws, to a list of vectors with an entry for each row of the fitted table.
pointwise <- function(fit, reduction) UseMethod("pointwise")

#' @export
pointwise.mazeru_mixture <- function(fit, reduction) {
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

#' @export
pointwise.mazeru_lda <- function(fit, reduction) {
  values <- evaluate_pairs(
    fit,
    fit$table,
    choose_draws(fit),
    reduction = reduction,
    iterations = fit$sampling$iter_sampling
  )
  matrix_columns(matrix(values, length(fit$table$item), byrow = TRUE))
}
