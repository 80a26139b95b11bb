# Evaluates the variables of the formulas on the fitted rows.

# Rewrites an expression so that it no longer learns from the data: `mean(x)` becomes a number, and
# `scale(x)`, `poly(x, 2)` and splines get their constants. No rewrite may change the value.
freeze <- function(x, columns, env) {
  if (!is.call(x) || is_call_to(x, "function") || !uses_columns(x, columns)) {
    return(x)
  }
  value <- attempt(x, columns, env)
  plain <- is.atomic(value) && !is.null(value)
  if (plain && !is_by_row(x, value, columns, env)) {
    return(value)
  }
  inner <- map_calls(x, freeze, columns, env)
  if (plain) first_faithful(x, inner, value, columns, env) else inner
}

# The most frozen form of `x` that still has its `value`. In `inner`, its arguments are frozen.
first_faithful <- function(x, inner, value, columns, env) {
  # R's methods know `scale()` only by its bare name.
  if (identical(inner[[1]], quote(base::scale))) {
    inner[[1]] <- quote(scale)
  }
  fixed <- stats::makepredictcall(value, inner)
  keeps_value <- function(y) identical(y, x) || same_values(attempt(y, columns, env), value)
  Find(keeps_value, list(fixed, with_vector_argument(fixed), inner, x))
}

uses_columns <- function(x, columns) any(looked_up(x)$values %in% names(columns))

# The value of an expression, or NULL if it has none.
attempt <- function(x, columns, env) {
  tryCatch(suppressWarnings(eval(x, columns, env)), error = function(e) NULL)
}

# In small data, a summary such as `range(x)` can be as long as a column by chance.
is_by_row <- function(x, value, columns, env) {
  rows <- nrow(columns)
  NROW(value) == rows &&
    (rows > 100 || NROW(attempt(x, take_rows(columns, c(1:rows, 1)), env)) != rows)
}

# `poly()` learns from a matrix of one column, such as `scale(x)`, but can only replay a vector.
with_vector_argument <- function(x) {
  if (length(x) > 1) x[[2]] <- call("c", x[[2]])
  x
}

same_values <- function(a, b) {
  plain <- function(x) if (is.factor(x)) as.character(x) else as.vector(unclass(x))
  a <- plain(a)
  b <- plain(b)
  if (!is.numeric(a) || !is.numeric(b) || length(a) != length(b)) {
    return(identical(a, b))
  }
  noise <- 1e-9 * diff(range(0, b[is.finite(b)] - b[is.finite(b)][1]))
  identical(is.na(a), is.na(b)) && all(a == b | abs(a - b) <= noise + 1e-14 * abs(b), na.rm = TRUE)
}

has_values <- function(value) !is.null(value) && !all(is.na(value))

# The `columns` that a variable is computed on, their `weights`, and which `rows` of them were
# fitted. As in `model.frame()`, they include the rows that `subset` leaves out.
fitted_context <- function(variable, arguments, env) {
  whole <- arguments$before_subset
  used <- intersect(looked_up(variable)$values, names(arguments$data))
  if (
    !is.null(whole) &&
      all(used %in% names(whole$data)) &&
      has_values(attempt(variable, whole$data, env))
  ) {
    return(list(columns = whole$data[used], weights = whole$weights, rows = arguments$row_numbers))
  }
  list(columns = arguments$data[used], weights = arguments$weights)
}

# Constants are learnt from each row as often as its weight says.
freeze_variable <- function(variable, arguments, env) {
  if (!is.call(variable) || is_elementwise(variable, env)) {
    return(variable)
  }
  context <- fitted_context(variable, arguments, env)
  columns <- context$columns
  times <- context$weights %||% rep(1, nrow(columns))
  # `mean(x)` and `poly(x, 2)` can learn nothing while `x` has missing values.
  if (length(columns) > 0 && !has_values(attempt(variable, columns, env))) {
    times <- times * stats::complete.cases(columns)
  }
  times[is.na(times)] <- 0
  if (sum(times) > 2e7) {
    times <- ceiling(times * (2e7 / sum(times)))
  }
  if (all(times == 1) || all(times == 0)) {
    return(freeze(variable, columns, env))
  }
  frozen <- freeze(variable, take_rows(columns, rep(seq_along(times), times)), env)
  if (NROW(attempt(frozen, columns, env)) == nrow(columns)) frozen else variable
}

# A data frame of the variables' values in the fitted rows.
fitted_variables <- function(variables, arguments, env) {
  values <- Map(
    function(variable, name) {
      context <- fitted_context(variable, arguments, env)
      value <- variable_value(variable, name, context$columns, env)
      if (is.null(context$rows)) value else take(value, context$rows)
    },
    variables,
    names(variables)
  )
  new_frame(values, nrow(arguments$data))
}

# A data frame of the variables' values in `columns`.
evaluate_variables <- function(variables, columns, env) {
  values <- Map(variable_value, variables, names(variables), list(columns), list(env))
  new_frame(values, nrow(columns))
}

variable_value <- function(variable, name, columns, env) {
  if (is.name(variable) && as.character(variable) %in% names(columns)) {
    return(columns[[as.character(variable)]])
  }
  # A warning about NaN would only precede our own error, which names the row.
  value <- plain_column(suppressWarnings(evaluate(variable, columns, env, name)), name)
  if (NROW(value) == 1 && is.call(variable)) {
    value <- take(value, rep(1, nrow(columns)))
  }
  if (NROW(value) != nrow(columns)) {
    refuse("{.field {name}} has {NROW(value)} value{?s}, but the data has {nrow(columns)} row{?s}.")
  }
  # `log(-1)` is a fault in the formula or the data, and no missing value.
  if (is.double(value) && anyNA(value)) {
    inputs <- columns[intersect(looked_up(variable)$values, names(columns))]
    value[is.nan(value) & stats::complete.cases(inputs)] <- -Inf
  }
  value
}
