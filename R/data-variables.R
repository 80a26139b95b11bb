# Evaluates the variables of the formulas, so that new data is treated as the fitted data was.

# Rewrites an expression so that it no longer learns from the data: `mean(x)` becomes a number, and
# `scale(x)`, `poly(x, 2)` and splines get their constants.
freeze <- function(x, columns, env) {
  if (!is.call(x) || is_call_to(x, "function") || !any(looked_up(x)$values %in% names(columns))) {
    return(x)
  }
  for (i in seq_along(x)[-1]) {
    if (is.call(x[[i]])) x[[i]] <- freeze(x[[i]], columns, env)
  }
  value <- suppressWarnings(evaluate(x, columns, env))
  if (NROW(value) != nrow(columns)) value else stats::makepredictcall(value, x)
}

# Constants are learnt from the complete rows, each as often as its weight says.
freeze_all <- function(variables, columns, weights, env) {
  if (!any(vapply(variables, is.call, TRUE))) {
    return(variables)
  }
  times <- (weights %||% 1) * stats::complete.cases(columns)
  times[is.na(times)] <- 0
  if (sum(times) > 2e7) {
    times <- ceiling(times * (2e7 / sum(times)))
  }
  if (any(times != 1) && any(times > 0)) {
    columns <- take_rows(columns, rep(seq_along(times), times))
  }
  lapply(variables, freeze, columns, env)
}

# A data frame of the variables' values.
evaluate_variables <- function(variables, columns, env) {
  values <- Map(
    function(variable, name) {
      if (is.name(variable) && name %in% names(columns)) {
        return(columns[[name]])
      }
      # A warning about NaN would only precede our own error, which names the row.
      value <- suppressWarnings(evaluate(variable, columns, env))
      if (NROW(value) == 1 && is.call(variable)) {
        value <- take(value, rep(1, nrow(columns)))
      }
      if (NROW(value) != nrow(columns)) {
        refuse(
          "{.field {name}} has {NROW(value)} value{?s}, but the data has {nrow(columns)} row{?s}."
        )
      }
      value <- plain_column(value, name)
      # `log(-1)` is a fault in the formula or the data, and no missing value.
      if (is.double(value) && anyNA(value)) {
        inputs <- columns[intersect(looked_up(variable)$values, names(columns))]
        value[is.nan(value) & stats::complete.cases(inputs)] <- -Inf
      }
      value
    },
    variables,
    names(variables)
  )
  new_frame(values, nrow(columns))
}

# Refuses to replay a variable whose value in one row depends on the other rows, as `rank(x)` does.
check_replayable <- function(variables, columns, env) {
  rows <- unique(round(seq(nrow(columns), 1, length.out = 3)))
  some <- take_rows(columns, unique(round(seq(1, nrow(columns), length.out = 200))))
  plain <- function(x) if (is.factor(x)) as.character(x) else as.vector(x)
  for (name in names(Filter(is.call, variables))) {
    value_in <- function(columns) suppressWarnings(eval(variables[[name]], columns, env))
    together <- value_in(new_frame(Map(stack_values, take_rows(columns, rows), some)))
    for (i in seq_along(rows)) {
      alone <- tryCatch(value_in(take_rows(columns, rows[c(i, i)])), error = function(e) NULL)
      if (!is.null(alone) && !isTRUE(all.equal(plain(take(alone, 1)), plain(take(together, i))))) {
        refuse(c(
          "{.code {name}} depends on the other rows, so it cannot be replayed on {.arg newdata}.",
          i = "Compute it as a column of the data before fitting."
        ))
      }
    }
  }
}
