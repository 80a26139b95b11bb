# `weights` and `subset`: which rows count, and how often.

# Evaluates `weights` and `subset` in the data.
look_up_rows <- function(arguments, weights, subset, caller) {
  look_up <- function(expression) {
    names <- looked_up(expression)$values
    used <- intersect(names, names(arguments$data))
    columns <- Map(plain_column, as.list(arguments$data)[used], used)
    found <- vapply(setdiff(names, used), exists, TRUE, envir = caller)
    env <- if (all(found)) caller else environment(arguments$formula) %||% caller
    evaluate(expression, columns, env)
  }
  if (!is.null(weights)) {
    arguments$weights <- look_up(weights)
    arguments$weights_expression <- if (is.language(weights) && !is.null(arguments$weights)) weights
  }
  if (!is.null(subset)) {
    arguments$subset <- look_up(subset)
  }
  arguments
}

# Stores the captured columns as the data, with `subset` applied.
keep_captured <- function(arguments, captured) {
  arguments$captured <- captured[c("constants", "functions")]
  columns <- captured$columns
  weights <- check_weights(
    arguments$weights,
    nrow(columns),
    weights_name(arguments$weights_expression)
  )
  if (!is.null(arguments$subset)) {
    rows <- check_subset(arguments$subset, nrow(columns))
    arguments$row_numbers <- arguments$row_numbers[rows] %||% rows
    columns <- take_rows(columns, rows)
    weights <- weights[rows]
  }
  if (nrow(columns) == 0) {
    refuse("There are no rows to fit.")
  }
  arguments[c("data", "weights", "subset")] <- list(columns, weights, NULL)
  arguments
}

# Frequencies must be whole and not negative. A missing one makes its row missing.
check_weights <- function(weights, rows, name) {
  if (is.null(weights)) {
    return(NULL)
  }
  weights <- plain_column(weights, name)
  if (length(weights) != rows) {
    refuse("{.arg weights} has {length(weights)} values for {rows} rows.")
  }
  if (!is.numeric(weights) && !all(is.na(weights))) {
    refuse_text(weights, name, seq_len(rows))
  }
  weights <- as.double(weights)
  bad <- weights < 0 | weights > 1e12 | weights != round(weights)
  refuse_row(
    bad,
    name,
    weights,
    seq_len(rows),
    "must give the weights as whole frequencies from 0 to 1e12"
  )
  weights
}

weights_name <- function(expression) {
  if (is.language(expression)) deparse1(expression) else "weights"
}

# The numbers of the rows that `subset` keeps.
check_subset <- function(subset, rows) {
  if (is.logical(subset) && length(subset) == rows) {
    return(which(subset))
  }
  whole <- is.numeric(subset) && isTRUE(all(subset == round(subset) & abs(subset) <= rows))
  if (!whole || (any(subset < 0) && any(subset > 0))) {
    refuse("{.arg subset} must be TRUE or FALSE for each of the {rows} rows, or row numbers.")
  }
  seq_len(rows)[subset]
}
