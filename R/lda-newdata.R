# Reads new purchases in terms of a fit's items and customers.

# `newdata` as purchases of the fit's items. With `items = FALSE`, only the customers are read.
new_purchases <- function(fit, newdata, items = TRUE) {
  purchases <- if (is_count_matrix(newdata)) {
    matrix_purchases(newdata)
  } else {
    new_frame_purchases(fit, as_newdata(newdata, fit), items)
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
      "Left out {length(unknown)} unknown item{?s}, not in the fit:
       {.val {utils::head(unknown, 10)}}."
    )
  }
  purchases
}

new_frame_purchases <- function(fit, newdata, items) {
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
  counts <- arguments$weights_expression
  weights <- if (!is.null(counts) && all(looked_up(counts)$values %in% names(newdata))) {
    check_weights(evaluate(counts, newdata, env), nrow(newdata), deparse1(counts))
  }
  used <- unlist(lapply(variables, function(x) looked_up(x)$values))
  columns <- required_columns(newdata, intersect(used, names(arguments$data) %||% fit$names))
  frame_purchases(variables, plain_columns(columns, nrow(newdata)), weights, env)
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
      i = "For new customers, use {.fn predict} or {.fn lda_perplexity}."
    ))
  }
  purchases$customer <- places[purchases$customer]
  purchases$customers <- fit$customers
  c(pair_table(purchases), fit$table[c("alpha", "beta")])
}
