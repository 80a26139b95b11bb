# Conditions predictions on customers' past rows. The core judges a group by those of its rows that
# have a frequency, so the past goes into the table beside the rows to predict, which have none.

# The table of the user's `history`. It is `compared` with the rows to predict.
history_table <- function(fit, history, newdata) {
  recipe <- fit$recipe
  if (is.null(recipe$group) && !has_effects(fit)) {
    refuse(c(
      "{.arg history} needs a fit with {.arg group} or a random effect: in this one, no row says
       anything about another.",
      i = "Fit again with {.code group = ~id} or {.code (1 | id)}, or use
           {.code conditional = TRUE} to judge each row by its own response."
    ))
  }
  history <- check_data(history, "history")
  needed <- columns_used(c(recipe$group, recipe$set, recipe$responses, recipe$variables), fit)
  required_columns(history, needed, "history")
  if (!is.null(newdata)) {
    required_columns(as_newdata(newdata, fit), columns_used(list(recipe$group), fit))
  }
  fit$recipe$open_factors <- if (has_effects(fit)) customer_factor(fit)
  table <- if (NROW(history[[1]]) > 0) observed_table(fit, as_newdata(history, fit))
  if (anyNA(table$index)) {
    note("Left out {sum(is.na(table$index))} row{?s} of {.arg history} with missing values.")
  }
  table <- table %||% replace(empty_table(fit), "frequency", 0)
  if (is.null(recipe$group)) {
    table$compared <- customer_factor(fit)
    table$customers <- match(table$compared, grouping_factors_of(recipe))
  } else {
    table$compared <- deparse1(recipe$group)
  }
  replace(table, "learns", "all")
}

# The table of new rows with their responses. Within a group, each counts by its weight.
observed_table <- function(fit, newdata) {
  grouped <- !is.null(fit$recipe$group)
  weights <- if (grouped || has_effects(fit)) row_weights(fit, newdata)
  table <- table_for(fit, newdata, weights = weights)
  replace(table, "learns", if (grouped) "all" else "new")
}

# The weights of new rows, if they have the columns that the fit took its own from.
row_weights <- function(fit, newdata) {
  weights <- as_column_names(fit$arguments$weights_expression, names(newdata))
  used <- looked_up(weights)$values
  if (!is.null(fit$arguments$weights) && length(used) > 0 && all(used %in% names(newdata))) {
    columns <- plain_columns(as.list(newdata)[used], nrow(newdata))
    values <- evaluate(weights, columns, formula_env(fit$arguments$captured))
    check_weights(values, nrow(newdata), weights_name(weights))
  }
}

# The rows of `table`, which say nothing about the class themselves, after their groups' history.
with_history <- function(table, history, recipe) {
  table$frequency[] <- 0
  after_history(table, history, recipe)
}

after_history <- function(table, history, recipe) {
  history$bars <- renumber_new_levels(history, table, recipe)
  group <- if (is.null(history$customers)) {
    match_ids(history$ids, table$ids)[history$group]
  } else {
    match(history$bars[[history$customers]]$level, table$bars[[history$customers]]$level)
  }
  past <- table_rows(history, which(!is.na(group)))
  if (is.null(history$customers)) {
    past$group <- group[!is.na(group)]
  } else if (!is.null(past$set)) {
    past$group <- -past$group
  }
  # A past set is never a present one.
  past["set"] <- list(if (!is.null(past$set)) -past$set)
  present <- table_rows(table, seq_along(table$frequency))
  if (!is.null(history$compared) && length(table$ids) > 0) {
    check_same_customers(past, present, table$ids, history$compared)
  }
  size <- length(past$frequency)
  both <- stack_tables(past, present)
  c(list(index = table$index + size, past = size, learns = history$learns), both)
}

is_mostly_history <- function(table) {
  by_customer <- !is.null(table$group) && all(table$group > 0)
  by_customer && isTRUE(table$past > max(1e5, length(table$frequency) / 2))
}

# The medians and intervals of `rows`, as `reduce_draws()` gives them. The core would sort the draws
# of every past row too, so this takes those of the others, for some customers at a time.
past_free_intervals <- function(fit, table, quantity, draw_ids, classes, rows, ..., prob = 0.9) {
  columns <- if (quantity == "structural") 1 else ncol(table$y)
  sorted <- order(table$group)
  present <- sorted > table$past
  ends <- cumsum(tabulate(table$group))
  cost <- ends / 2e5 + cumsum(present)[ends] * length(draw_ids) * columns / 2e6
  ends <- ends[!duplicated(floor(cost), fromLast = TRUE)]
  lot_values <- function(start, end) {
    lot <- c(table_rows(table, sorted[start:end]), list(learns = table$learns))
    wanted <- which(present[start:end])
    draws <- draws_of(fit, lot, quantity, draw_ids, classes, wanted, columns, ...)
    values <- ask_core(fit, core_intervals, draws, length(draw_ids), prob)
    matrix(aperm(array(values, c(3, length(wanted), columns)), c(2, 1, 3)), length(wanted))
  }
  values <- do.call(rbind, Map(lot_values, c(0, utils::head(ends, -1)) + 1, ends))
  place <- replace_at(sorted[present] - table$past, seq_len(nrow(values)), nrow(values))
  matrix_columns(values[place[rows - table$past], , drop = FALSE])
}

# The core reads a group's shares from its first row, so it would ignore a change in their
# covariates.
check_same_customers <- function(past, present, ids, name) {
  if (length(past$frequency) == 0) {
    return(note("No {.field {name}} to predict is in {.arg history}, so all count as new."))
  }
  if (!has_covariates(present$mixing) || !all(past$group %in% present$group)) {
    return(invisible())
  }
  now <- present$mixing$x
  then <- past$mixing$x[match(present$group, past$group), , drop = FALSE]
  changed <- which(abs(now - then) > 1e-8 * (abs(now) + 1e-4), arr.ind = TRUE)
  if (nrow(changed) > 0) {
    refuse(c(
      "{.field {colnames(now)[changed[1, 2]]}} is in {.arg mixing}, so it must be the same in
       {.arg history} and {.arg newdata}, but it differs where {.field {name}} is
       {.val {id_text(ids[present$group[changed[1, 1]]])}}.",
      i = "Use one value per customer."
    ))
  }
}
