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
  if (is_call_to(x, "function")) {
    found <- looked_up(as.call(c(quote(`{`), as.list(x[[2]]), x[[3]])))
    return(lapply(found, setdiff, names(x[[2]])))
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
  if (is_call_to(x, "function")) {
    return(function_source(eval(x, baseenv())))
  }
  if (is_call_to(x, c("$", "[[", "[")) && !uses_columns(x, data)) {
    found[[deparse1(x)]] <- evaluate(x, NULL, env)
    return(as.name(deparse1(x)))
  }
  map_calls(x, name_extractions, data, env, found)
}

evaluate <- function(expression, data, env, label = deparse1(expression)) {
  tryCatch(eval(expression, data, env), error = function(e) {
    refuse("Cannot compute {.code {label}}: {conditionMessage(e)}")
  })
}

capture <- function(formulas, data) {
  found <- new.env()
  functions <- new.env()
  formulas <- lapply(formulas, capture_formula, data, found, functions)
  values <- as.list(found, all.names = TRUE, sorted = TRUE)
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
  names <- setdiff(used$values, names(data))
  unknown <- Filter(function(name) !exists(name, env) && is.null(found[[name]]), names)
  passed <- Filter(function(name) is.function(get0(name, env)), names)
  # A misspelt `time` or `t` finds a function of R's.
  check_not_columns(c(unknown, passed), formula, data, list2env(as.list(found), parent = env))
  for (name in setdiff(used$values, c(unknown, passed))) {
    capture_value(name, data, env, found)
  }
  for (name in union(used$functions, passed)) {
    code <- function_code(name, env)
    if (!is.null(code)) functions[[name]] <- code
  }
  formula_of(right_side(formula), if (length(formula) == 3) formula[[2]])
}

# Such `names` may be right, as in `C(g, helmert)` and `sapply(x, sqrt)`: only a trial can tell.
check_not_columns <- function(names, x, data, env) {
  if (is_call_to(x, c("~", "cbind", "|", "||", formula_operators))) {
    return(lapply(as.list(x)[-1], function(x) check_not_columns(names, x, data, env)))
  }
  suspects <- intersect(names, looked_up(x)$values)
  if (length(suspects) > 0 && is.function(attempt(x, data, env) %||% identity)) {
    refuse(c(
      "Cannot find the column {.field {suspects[1]}}.",
      i = if (length(data) > 0) "{.arg data} has {.field {utils::head(names(data), 20)}}."
    ))
  }
}

capture_value <- function(name, data, env, found) {
  if (sum(names(data) == name) > 1) {
    refuse("{.arg data} has more than one column called {.field {name}}.")
  }
  value <- if (name %in% names(data)) data[[name]] else get0(name, env, ifnotfound = found[[name]])
  if (!identical(found[[name]] %||% value, value)) {
    refuse("{.field {name}} has different values in two of the formulas: rename one.")
  }
  found[[name]] <- value
}

is_package_function <- function(fn) is.primitive(fn) || isNamespace(environment(fn))

function_source <- function(fn) {
  fn <- utils::removeSource(fn)
  call("function", formals(fn), body(fn))
}

# Code that makes the function `name` again, or NULL if base R or one of the `callers` has it. A
# package's function is kept by name; the user's own as code, with its own copy of all that it uses.
function_code <- function(name, env, callers = list()) {
  fn <- get0(name, env, mode = "function")
  if (is.null(fn) || identical(fn, callers[[name]] %||% get0(name, baseenv()))) {
    return(NULL)
  }
  home <- environment(fn) %||% asNamespace("base")
  if (is_package_function(fn)) {
    own_name <- identical(get0(name, home, inherits = FALSE), fn)
    return(if (own_name) call(":::", as.name(getNamespaceName(home)), as.name(name)) else fn)
  }
  callers[[name]] <- fn
  source <- function_source(fn)
  # A closure may read a variable of its own before it assigns to it, as `splinefun()`'s do.
  enclosed <- if (!identical(home, globalenv())) names(home)
  locals <- setdiff(codetools::findFuncLocals(formals(fn), body(fn)), enclosed)
  used <- lapply(looked_up(source), setdiff, locals)
  values <- Filter(function(x) !is.function(get0(x, home, ifnotfound = identity)), used$values)
  called <- setdiff(unlist(used), values)
  definitions <- c(
    lapply(stats::setNames(nm = values), function(x) call("quote", get(x, home))),
    Filter(Negate(is.null), lapply(stats::setNames(nm = called), function_code, home, callers)),
    stats::setNames(list(source), name)
  )
  assignments <- lapply(names(definitions), function(x) call("<-", as.name(x), definitions[[x]]))
  call("local", as.call(c(quote(`{`), assignments)))
}

# The environment in which a fit's formulas are evaluated.
formula_env <- function(captured) {
  env <- list2env(captured$constants %||% list(), parent = baseenv())
  for (name in names(captured$functions)) {
    env[[name]] <- eval(captured$functions[[name]], env)
  }
  env
}
