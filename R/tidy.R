#' Tidy tables of a fit
#'
#' @param x A fit; for `tidy()` here, from [fit_mixture()] or its relatives. See also
#'   [tidy.mazeru_lda()].
#' @param conf.level A number between 0 and 1: the mass of the central interval.
#' @param data The data frame that was fitted, to keep its other columns; or `NULL` for the columns
#'   that the fit used.
#' @param newdata A data frame of other rows, or `NULL`.
#' @param ... Ignored.
#' @return Data frames. `tidy()` has a row per parameter: `term`, the posterior mean `estimate`, its
#'   standard deviation `std.error`, `conf.low`, `conf.high`, `rhat` and `ess_bulk`. `glance()` has
#'   one row: `nobs`, `k`, `ndraws`, `max_rhat`, `min_ess_bulk` and `converged`. `augment()` adds
#'   `.fitted` to the rows and, where the response is there, `.resid`, `.class` and the
#'   [membership()] probabilities; for LDA, it adds each purchase's likeliest `.topic`.
#' @examples
#' fit <- fit_mixture(n_buy ~ 1, sweets)
#' tidy(fit)
#' glance(fit)
#' head(augment(fit, sweets))
#' @export
tidy.mazeru_mixture <- function(x, conf.level = 0.9, ...) { # nolint: object_name_linter.
  summary <- parameter_summary(check_fit(x))
  ends <- central_intervals(x, seq_len(nrow(summary)), check_probability(conf.level))
  new_frame(list(
    term = summary$variable,
    estimate = summary$mean,
    std.error = summary$sd,
    conf.low = ends$lower,
    conf.high = ends$upper,
    rhat = summary$rhat,
    ess_bulk = summary$ess_bulk
  ))
}

# Central intervals of some variables, as a list of `lower` and `upper`.
central_intervals <- function(fit, variables, prob) {
  if (prob == 0.9) {
    return(list(lower = fit$summary$q5[variables], upper = fit$summary$q95[variables]))
  }
  draws <- fit$draws[, fit$reported_chains %||% TRUE, variables, drop = FALSE]
  ends <- supervised(core_intervals, draws, nrow(draws) * ncol(draws), prob, label = "Summarising")
  list(lower = ends[c(FALSE, TRUE, FALSE)], upper = ends[c(FALSE, FALSE, TRUE)])
}

#' @rdname tidy.mazeru_mixture
#' @export
glance.mazeru_fit <- function(x, ...) {
  worst <- worst_diagnostics(check_fit(x))
  new_frame(list(
    nobs = stats::nobs(x),
    k = x$arguments$k,
    ndraws = draw_count(x),
    max_rhat = worst$rhat,
    min_ess_bulk = worst$ess_bulk,
    converged = length(convergence_problems(x)) == 0
  ))
}

# The rows that `augment()` adds to.
augmented_rows <- function(fit, data, newdata) {
  if (!is.null(newdata)) {
    return(as.data.frame(check_data(newdata, "newdata")))
  }
  rows <- as.data.frame(check_data(data %||% fit$arguments$data))
  subset <- fit$arguments$row_numbers
  if (!is.null(data) && !is.null(subset) && nrow(rows) >= max(subset)) {
    rows <- rows[subset, , drop = FALSE]
  }
  if (nrow(rows) != length(fit$table$index)) {
    refuse(
      "{.arg data} must be the {length(fit$table$index)} rows that were fitted; give other rows
       as {.arg newdata}."
    )
  }
  rows
}

#' @rdname tidy.mazeru_mixture
#' @export
augment.mazeru_mixture <- function(x, data = NULL, newdata = NULL, ...) {
  rows <- augmented_rows(check_fit(x), data, newdata)
  draw_ids <- choose_draws(x)
  fitted <- fitted_means(x, newdata, draw_ids, na_action = "exclude")
  suffixes <- if (length(fitted) > 1) paste0("_", colnames(x$table$y)) else ""
  rows[paste0(".fitted", suffixes)] <- fitted
  needed <- c(x$recipe$responses, x$recipe$group)
  if (!is.null(newdata) && !has_columns(as_newdata(newdata, x), needed, x)) {
    return(rows)
  }
  table <- table_for(x, newdata, na_action = "exclude")
  rows[paste0(".resid", suffixes)] <- Map(`-`, matrix_columns(observed(x, table)), fitted)
  classes <- row_classes(x, table, draw_ids)
  rows[paste0(".", names(classes))] <- classes
  rows
}

#' @rdname tidy.mazeru_mixture
#' @export
augment.mazeru_lda <- function(x, data = NULL, newdata = NULL, ...) {
  table <- known_pairs(x, newdata, na_action = "exclude")
  rows <- if (is_count_matrix(newdata)) {
    cell_frame(matrix_purchases(newdata))
  } else if (is.null(newdata %||% x$arguments$data)) {
    cell_frame(x$arguments$cells)
  } else {
    augmented_rows(x, data, newdata)
  }
  means <- topic_means(x)
  best <- list(topic = integer(length(table$item)), weight = rep(-1, length(table$item)))
  for (topic in seq_len(x$arguments$k)) {
    weight <- means$theta[table$customer, topic] * means$phi[topic, table$item]
    best <- list(
      topic = replace(best$topic, weight > best$weight, topic),
      weight = pmax(weight, best$weight)
    )
  }
  rows$.topic <- best$topic[table$index]
  rows
}
