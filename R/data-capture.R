# Copies what the formulas refer to out of the user's data and environments, so that a fit needs
# neither afterwards. `columns` vary by row; `constants` do not; `functions` are kept as code.

# The names that an expression looks up.
looked_up <- function(x) {
  if (is.name(x)) {
    return(list(values = setdiff(as.character(x), "")))
  }
  if (!is.call(x) || is_call_to(x, c("::", ":::"))) {
    return(list())
  }
  inner <- if (is_call_to(x, c("$", "@"))) list(x[[2]]) else as.list(x)[-1]
  found <- lapply(if (is.name(x[[1]])) inner else c(x[[1]], inner), looked_up)
  list(
    values = unique(unlist(lapply(found, `[[`, "values"))),
    functions = unique(c(
      if (is.name(x[[1]])) as.character(x[[1]]),
      unlist(lapply(found, `[[`, "functions"))
    ))
  )
}

# Makes each `dat$x` a name, so that only that column is kept and `subset` applies to it.
name_extractions <- function(x, data, env, found) {
  if (is_call_to(x, c("$", "[[", "[")) && !any(looked_up(x)$values %in% names(data))) {
    found[[deparse1(x)]] <- evaluate(x, NULL, env)
    return(as.name(deparse1(x)))
  }
  for (i in seq_along(x)[-1]) {
    if (is.call(x[[i]])) x[[i]] <- name_extractions(x[[i]], data, env, found)
  }
  x
}

evaluate <- function(expression, data, env) {
  tryCatch(eval(expression, data, env), error = function(e) {
    refuse("Cannot compute {.code {deparse1(expression)}}: {conditionMessage(e)}")
  })
}

capture <- function(formulas, data) {
  found <- new.env()
  functions <- new.env()
  formulas <- lapply(formulas, capture_formula, data, found, functions)
  values <- as.list(found, all.names = TRUE, sorted = TRUE)
  list2env(lapply(Filter(is.function, values), function_code), functions)
  values <- Filter(Negate(is.function), values)
  in_response <- names(values) %in% looked_up(formulas$response)$values
  if (!any(in_response)) {
    refuse("The response must be a column of {.arg data}.")
  }
  sizes <- vapply(values, NROW, 0)
  rows <- max(sizes[in_response])
  # With one row, a constant is as long as a column.
  by_row <- names(values) %in% names(data) | (sizes == rows & (rows > 1 | in_response))
  list(
    formulas = formulas,
    columns = plain_columns(values[by_row], rows),
    constants = values[!by_row],
    functions = as.list(functions, all.names = TRUE, sorted = TRUE)
  )
}

# Adds what `formula` uses to the environments `found` and `functions`, and returns it without its
# own environment.
capture_formula <- function(formula, data, found, functions) {
  env <- environment(formula) %||% baseenv()
  formula <- name_extractions(unclass(formula), data, env, found)
  used <- looked_up(formula)
  for (value in setdiff(used$values, names(found))) {
    found[[value]] <- find_value(value, data, env)
  }
  for (called in used$functions) {
    capture_function(called, env, found, functions)
  }
  formula_of(right_side(formula), if (length(formula) == 3) formula[[2]])
}

find_value <- function(name, data, env) {
  if (sum(names(data) == name) > 1) {
    refuse("{.arg data} has more than one column called {.field {name}}.")
  }
  value <- if (name %in% names(data)) data[[name]] else get0(name, env)
  # A misspelt `time` or `t` finds a function of R's.
  if (
    is.null(value) ||
      (is.function(value) && isNamespace(environment(value) %||% asNamespace("base")))
  ) {
    refuse(c(
      "Cannot find the column {.field {name}}.",
      i = if (length(data) > 0) "{.arg data} has {.field {utils::head(names(data), 20)}}."
    ))
  }
  value
}

function_code <- function(fn) {
  fn <- utils::removeSource(fn)
  call("function", formals(fn), body(fn))
}

# A package's function is kept by name; the user's own as code, with all that it uses.
capture_function <- function(name, env, found, functions) {
  fn <- get0(name, env, mode = "function")
  if (is.null(fn) || identical(fn, get0(name, baseenv())) || !is.null(functions[[name]])) {
    return(invisible())
  }
  home <- environment(fn) %||% baseenv()
  if (isNamespace(home) && identical(get0(name, home, inherits = FALSE), fn)) {
    functions[[name]] <- call(":::", as.name(getNamespaceName(home)), as.name(name))
  } else {
    functions[[name]] <- function_code(fn)
    capture_globals(fn, home, found, functions)
  }
}

capture_globals <- function(fn, home, found, functions) {
  used <- looked_up(as.call(c(quote(list), formals(fn), body(fn))))
  own <- c(names(formals(fn)), codetools::findFuncLocals(formals(fn), body(fn)))
  globals <- setdiff(used$values, own)
  for (value in setdiff(globals, names(found))) {
    if (exists(value, home) && !is.function(get(value, home))) found[[value]] <- get(value, home)
  }
  for (called in union(used$functions, globals)) {
    capture_function(called, home, found, functions)
  }
}

# The environment in which a fit's formulas are evaluated.
formula_env <- function(captured) {
  env <- list2env(captured$constants %||% list(), parent = baseenv())
  for (name in names(captured$functions)) {
    env[[name]] <- eval(captured$functions[[name]], env)
  }
  env
}
