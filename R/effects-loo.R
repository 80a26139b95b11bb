# The log likelihood of units with their effects integrated out. A unit that is left out takes with
# it what was known of its own effects, and importance sampling cannot undo so much.

# Whether each of the core's terms has the `group` for its factor.
is_of_group <- function(fit) vapply(source_terms(fit), `[[`, TRUE, "is_group")

# A table whose groups are new levels: one that is left out takes its own effects with it.
as_new_groups <- function(fit, table) {
  counts <- grouping_counts(fit$recipe)
  for (i in which(vapply(fit$recipe$grouped, `[[`, TRUE, "is_group"))) {
    table$bars[[i]]$level <- table$bars[[i]]$level + counts[i]
  }
  table
}

# The terms to integrate out: those of the factor with the most levels that holds whole units.
integrable_terms <- function(fit) {
  whole <- function(term) holds_whole_groups(fit$table$bars[[term$source]]$level, fit$table)
  factors <- term_factors(fit)
  counts <- level_counts(fit)[factors[vapply(fit$spec$grouped, whole, TRUE)]]
  factors %in% names(which.max(counts))
}

# A matrix with a column for each row of a table, of the `terms`' integral: its draws, or the
# `reduction` of them. Only the levels of `rows` are done.
integrated_log_lik <- function(fit, table, terms, draw_ids, rows, ...) {
  level <- table$bars[[fit$spec$grouped[terms][[1]]$source]]$level
  counts <- tabulate(level) * (tabulate(level[rows], max(level)) > 0)
  lots <- ifelse(counts > 0, (cumsum(counts) - counts) %/% (1e7 / length(draw_ids)), NA)
  of_lot <- function(own) {
    lot <- core_table(table_rows(table, own), fit$recipe)
    request <- c(learning_request(fit, lot, terms, draw_ids), list(...))
    result <- ask_core(fit, core_integrated, with_likelihood(fit$spec), lot, request)
    list(values = matrix(result$values, ncol = length(result$rows)), rows = own[result$rows])
  }
  results <- lapply(unname(split(seq_along(level), as.integer(lots)[level])), of_lot)
  values <- do.call(cbind, lapply(results, `[[`, "values"))
  values[, match(rows, unlist(lapply(results, `[[`, "rows"))), drop = FALSE]
}

# As `pointwise()`, for some rows of the fitted table. Large data get fewer draws of each chain.
integrated_pointwise <- function(fit, terms, reduction, rows) {
  chains <- fit$sampling$chains
  length <- fit$sampling$iter_sampling
  kept <- spaced(seq_len(length), max(400, 1e7 / length(rows)) %/% chains)
  values <- integrated_log_lik(
    fit,
    fit$table,
    terms,
    c(outer(kept, length * (seq_len(chains) - 1), `+`)),
    rows,
    reduction = reduction,
    iterations = length(kept)
  )
  matrix_columns(t(values))
}

# Whether `pointwise()` must integrate: for whole customers, or to leave out where no effects are
# stored.
always_integrates <- function(fit, reduction) {
  terms <- if (has_effects(fit)) integrable_terms(fit)
  any(terms & (is_of_group(fit) | (reduction == "loo" & lengths(fit$effects) == 0)))
}

# LOO's `values` given the effects, with those of doubtful levels done again by integration.
with_steady_weights <- function(fit, values) {
  terms <- if (has_effects(fit) && !always_integrates(fit, "loo")) integrable_terms(fit)
  # The draws can hide the tail of a row that says much about its own level.
  doubtful <- values$pareto_k > 0.5 | values$lpd - values$elpd > 0.1
  rows <- which(doubtful & fit$table$frequency > 0)
  if (any(terms) && length(rows) > 0) {
    level <- fit$table$bars[[fit$spec$grouped[terms][[1]]$source]]$level
    # To take only the doubtful rows would keep just the errors of one sign.
    rows <- which(level %in% level[rows])
    again <- stats::setNames(integrated_pointwise(fit, terms, "loo", rows), names(values))
    for (name in setdiff(names(values), "lpd")) {
      values[[name]][rows] <- again[[name]]
    }
  }
  values
}
