# `weights` and `subset`: which rows count, and how often.

# The `weights` and `subset` that the function with this `frame` was given, as quosures.
row_arguments <- function(frame) {
  names <- intersect(c("weights", "subset"), names(frame))
  given <- Filter(function(name) !is.null(eval(call("substitute", as.name(name)), frame)), names)
  quoted <- function(name) eval(bquote(rlang::enquo0(.(as.name(name)))), frame)
  lapply(stats::setNames(nm = given), quoted)
}

# Evaluates those in the data, and else where they were written or where the formula was.
look_up_rows <- function(arguments, rows) {
  for (name in names(rows)) {
    expression <- rlang::quo_get_expr(rows[[name]])
    written <- rlang::quo_get_env(rows[[name]])
    names <- looked_up(expression)$values
    used <- intersect(names, names(arguments$data))
    columns <- Map(plain_column, as.list(arguments$data)[used], used)
    found <- vapply(setdiff(names, used), exists, TRUE, envir = written)
    env <- if (all(found)) written else environment(arguments$formula) %||% written
    arguments[name] <- list(evaluate(expression, columns, env))
    if (name == "weights" && is.language(expression) && !is.null(arguments[[name]])) {
      arguments$weights_expression <- expression
    }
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
    if (is.null(arguments$row_numbers)) {
      arguments$before_subset <- list(data = columns, weights = weights)
    }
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
  weights <- without_residue(as.double(weights))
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

# Reads `dat$n`, `dat[["n"]]` and `dat[, "n"]` as the column `n`, if it is one of `names`.
as_column_names <- function(x, names) {
  if (!is.call(x)) {
    return(x)
  }
  by_name <- is_call_to(x, "$") || (is_call_to(x, c("[[", "[")) && is_string(x[[length(x)]]))
  if (by_name && as.character(x[[length(x)]]) %in% names) {
    return(as.name(x[[length(x)]]))
  }
  map_calls(x, as_column_names, names)
}

# As in `glm()`, the weights of a binomial proportion are its trials.
weights_as_trials <- function(arguments, names) {
  env <- formula_env(arguments$captured)
  if (!has_trials(arguments$family) || is.null(arguments$weights) || !has_shares(arguments, env)) {
    arguments$trials <- NULL
    return(arguments)
  }
  trials <- as_column_names(arguments$weights_expression, names)
  computed <- uses_columns(trials, arguments$data) &&
    same_values(attempt(trials, arguments$data, env), arguments$weights)
  if (!computed) {
    name <- utils::tail(make.unique(c(names(arguments$data), weights_name(trials))), 1)
    arguments$data[[name]] <- arguments$weights
    trials <- as.name(name)
  }
  arguments[c("trials", "weights")] <- list(trials, NULL)
  arguments$before_subset$weights <- NULL
  arguments
}

# Zeros and ones alone are no shares: their weights stay frequencies.
has_shares <- function(arguments, env) {
  response <- arguments$formula[[2]]
  y <- without_residue(attempt(response, arguments$data, env))
  fractions <- is.numeric(y) && any(y > 0 & y < 1, na.rm = TRUE)
  NCOL(y) == 1 && (fractions || !is.null(arguments$trials) || is_call_to(response, "/"))
}
