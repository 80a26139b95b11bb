# Evaluates the variables of the formulas on new rows, exactly as on the fitted ones or not at all.

elementwise_functions <- c(
  "+", "-", "*", "/", "^", "%%", "%/%", "<", "<=", ">", ">=", "==", "!=", "!", "&", "|", "(",
  "abs", "exp", "log", "log10", "log1p", "log2", "sqrt", "sin", "cos", "I", "offset"
)

# Whether an expression is known to treat each row by itself, so that it needs no trial.
is_elementwise <- function(x, env) {
  if (!is.call(x)) {
    return(length(if (is.name(x)) env[[as.character(x)]] else x) <= 1)
  }
  is_call_to(x, elementwise_functions) &&
    is_package_function(get0(as.character(x[[1]]), env, mode = "function")) &&
    all(vapply(as.list(x)[-1], is_elementwise, TRUE, env))
}

# The argument of a factor, whose levels are matched by name, or of a basis that has its constants.
# These are common, and a trial passes over all fitted rows.
unwrapped <- function(x, env) {
  name <- sub("^(stats|splines)::", "", deparse1(x[[1]]))
  constants <- list(
    factor = character(),
    poly = "coefs",
    scale = c("center", "scale"),
    ns = c("knots", "Boundary.knots"),
    bs = c("knots", "Boundary.knots")
  )[[name]]
  rest <- as.list(x)[-(1:2)]
  frozen <- all(
    !is.null(constants),
    vapply(rest[constants], function(x) is.numeric(x) || is.list(x), TRUE),
    !vapply(rest, is.language, TRUE),
    !"df" %in% names(rest),
    name != "factor" || length(rest) == 0
  )
  if (frozen && is_package_function(eval(x[[1]], env))) x[[2]] else x
}

# A data frame of the variables' values in the new `columns`.
replay_variables <- function(variables, columns, arguments, env) {
  values <- Map(
    function(variable, name) {
      if (is.name(variable) || is_elementwise(unwrapped(variable, env), env)) {
        variable_value(variable, name, columns, env)
      } else {
        replay(variable, name, columns, fitted_context(variable, arguments, env)$columns, env)
      }
    },
    variables,
    names(variables)
  )
  new_frame(values, nrow(columns))
}

# The `new` rows are computed beside the `old` ones, where `factor()` and the like see every level.
# That is exact if the company and the order of the rows change no value.
replay <- function(variable, name, new, old, env) {
  value_in <- function(a, b) {
    both <- new_frame(Map(stack_values, a[names(old)], b[names(old)]), nrow(a) + nrow(b))
    variable_value(variable, name, both, env)
  }
  fitted <- variable_value(variable, name, old, env)
  if (stands_alone(variable, name, old, fitted, env)) {
    before <- value_in(new, old)
    value <- take(before, seq_len(nrow(new)))
    if (
      same_values(before, stack_values(value, fitted)) &&
        same_values(value_in(old, new), stack_values(fitted, value))
    ) {
      return(value)
    }
  }
  refuse(c(
    "{.code {name}} depends on the other rows, so it cannot be replayed on {.arg newdata}.",
    i = "Compute it as a column of the data before fitting."
  ))
}

# Whether fitted rows from the whole range of a variable keep their values without the others.
stands_alone <- function(variable, name, columns, fitted, env) {
  first <- fitted[seq_len(nrow(columns))]
  rows <- which(!duplicated(first) & !is.na(first))
  rows <- spaced(rows[order(first[rows], method = "radix")], 5)
  for (row in rows) {
    # Twice, since `poly(x, z)` takes a single `z` for its degree.
    alone <- attempt(variable, take_rows(columns, c(row, row)), env)
    if (!is.null(alone)) {
      alone <- plain_column(alone, name)
      some <- take(fitted, rows)
      same <- same_values(stack_values(take(alone, 1), some), stack_values(take(fitted, row), some))
      if (NROW(alone) > 2 || (!same && !identical(fitted[row], -Inf))) {
        return(FALSE)
      }
    }
  }
  TRUE
}
