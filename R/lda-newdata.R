# Reads new purchases in terms of a fit's items and customers.

# `newdata` as purchases of the fit's items. With `items = FALSE`, only the customers are read.
# `counts` is the quosure of a user's `weights`, or NULL where counts do not matter.
new_purchases <- function(fit, newdata, items = TRUE, counts = NULL) {
  purchases <- if (is_count_matrix(newdata)) {
    if (!is.null(counts) && !rlang::quo_is_null(counts)) {
      refuse("A matrix holds its own counts, and takes no {.arg weights}.")
    }
    matrix_purchases(newdata)
  } else {
    new_frame_purchases(fit, as_newdata(newdata, fit), items, counts)
  }
  if (!purchases$named && length(purchases$items) != length(fit$items)) {
    refuse("{.arg newdata} has no column names, so it needs the fit's {length(fit$items)} columns.")
  }
  if (!items) {
    purchases$item[] <- 1L
    return(purchases)
  }
  purchases <- recode_items(purchases, fit$items)
  if (length(purchases$unknown) > 0) {
    unknown <- id_text(purchases$unknown)
    note(
      "Left out {counted(length(unknown), paste('unknown', nouns_of(fit)[['item']]))}, not in
       the fit: {.val {utils::head(unknown, 10)}}."
    )
  }
  purchases
}

new_frame_purchases <- function(fit, newdata, items, counts) {
  arguments <- fit$arguments
  # A fit to a matrix reads the columns that `augment()` gives it.
  if (is.null(arguments$formula)) {
    arguments$formula <- term ~ document
    arguments$weights_expression <- quote(count)
  }
  variables <- purchase_variables(arguments$formula)
  if (!items) {
    variables$item <- variables$customer
  }
  env <- formula_env(arguments$captured)
  used <- unlist(lapply(variables, function(x) looked_up(x)$values))
  columns <- required_columns(newdata, intersect(used, names(arguments$data) %||% fit$names))
  columns <- plain_columns(columns, nrow(newdata))
  if (items && is.call(variables$item)) {
    item <- stats::setNames(variables["item"], fit$names[["item"]])
    columns[[names(item)]] <- replay_variables(item, columns, arguments, env)[[1]]
    variables$item <- as.name(names(item))
  }
  frame_purchases(variables, columns, new_counts(arguments, newdata, used, counts), env)
}

# The counts of new purchases, or NULL for one a row. `ids` are the columns that hold no counts.
new_counts <- function(arguments, newdata, ids, counts) {
  if (is.null(counts)) {
    return(NULL)
  }
  expression <- rlang::quo_get_expr(counts)
  env <- rlang::quo_get_env(counts)
  if (is.null(expression)) {
    expression <- as_column_names(arguments$weights_expression, names(newdata))
    env <- formula_env(arguments$captured)
    if (!uses_columns(expression, newdata)) {
      others <- names(Filter(is.numeric, newdata[setdiff(names(newdata), ids)]))
      if (!is.null(arguments$weights) && length(others) > 0) {
        note(c(
          "{.arg newdata} lacks the fit's weights, so each row is one purchase.",
          i = "If {.field {others[1]}} holds the counts, name it in {.arg weights}."
        ))
      }
      return(NULL)
    }
  }
  check_weights(evaluate(expression, newdata, env), nrow(newdata), weights_name(expression))
}

# The pairs of the fitted data or of `newdata`, with the fit's own numbers for the customers.
known_pairs <- function(fit, newdata, items = TRUE, ...) {
  if (is.null(newdata)) {
    return(table_for(fit, NULL, ...))
  }
  purchases <- new_purchases(check_fit(fit), newdata, items)
  places <- match_ids(purchases$customers, fit$customers)
  strangers <- id_text(purchases$customers[intersect(which(is.na(places)), purchases$customer)])
  if (length(strangers) > 0) {
    refuse(c(
      "The fit has no topic shares for {.val {utils::head(strangers, 5)}} in
       {.field {fit$names[['customer']]}}.",
      i = "For new {nouns_of(fit)[['customer']]}s, use {.fn predict} or {.fn lda_perplexity}."
    ))
  }
  purchases$customer <- places[purchases$customer]
  purchases$customers <- fit$customers
  pair_table(purchases)
}
