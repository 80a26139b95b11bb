# Takes the user's formulas apart.

is_call_to <- function(x, names) is.call(x) && is.name(x[[1]]) && as.character(x[[1]]) %in% names

formula_operators <- c("+", "-", "*", ":", "/", "^", "(", "%in%")

formula_of <- function(rhs, lhs = NULL, env = baseenv()) {
  structure(as.call(c(as.name("~"), lhs, rhs)), class = "formula", .Environment = env)
}

right_side <- function(formula) formula[[length(formula)]]

# Turns whatever stands for the formula into one. `label` is what the user typed.
as_model_formula <- function(formula, label, env) {
  if (is.character(formula) && length(formula) == 1 && grepl("~", formula, fixed = TRUE)) {
    formula <- stats::as.formula(formula, env)
  }
  if (inherits(formula, "formula")) {
    if (length(formula) < 3) {
      refuse("The formula needs a response, as in {.code n_buy ~ 1}.")
    }
    return(formula_of(formula[[3]], formula[[2]], environment(formula) %||% env))
  }
  if (
    is.null(formula) ||
      inherits(formula, "table") ||
      !(is.atomic(formula) || is.data.frame(formula))
  ) {
    refuse(c(
      "{.arg formula} must be a formula such as {.code n_buy ~ 1}, or a vector of responses.",
      i = "For a table of frequencies, use {.arg weights}."
    ))
  }
  name <- if (is_call_to(label, c("$", "[["))) label[[3]] else label
  name <- if (is.name(name) || is.character(name) && length(name) == 1) as.character(name) else "y"
  values <- if (is.data.frame(formula)) as.list(formula) else stats::setNames(list(formula), name)
  response <- lapply(names(values), as.name)
  response <- if (length(values) == 1) response[[1]] else as.call(c(quote(cbind), response))
  formula_of(1, response, list2env(values, parent = baseenv()))
}

# Moves the part after `|` to the zero part's own argument.
split_at_bar <- function(arguments) {
  formula <- arguments$formula
  rhs <- formula[[3]]
  if (!is_call_to(rhs, "|")) {
    return(arguments)
  }
  gate <- names(zero_parts[[arguments$zeros]]$gates)
  if (length(gate) != 1) {
    refuse(c(
      "{.code |} in a formula sets off the covariates of a zero part, and this model has no
       single one.",
      i = switch(
        arguments$zeros,
        none = "Write {.code mixing = ~z} for covariates on the shares, {.code group = ~id} for
         repeated
                rows, or use {.fn fit_zip} or {.fn fit_hurdle}.",
        "Write {.code zoi = ~z} and {.code coi = ~z}."
      )
    ))
  }
  if (!inherits(arguments[[gate]], "formula") || !identical(right_side(arguments[[gate]]), 1)) {
    refuse("Give the zero part once: either after {.code |} or in {.arg {gate}}.")
  }
  arguments[[gate]] <- formula_of(rhs[[3]], env = environment(formula))
  arguments$formula[[3]] <- rhs[[2]]
  arguments
}

check_no_bars <- function(rhs) {
  if (is_call_to(rhs, c("|", "||"))) {
    refuse(c(
      "Cannot use {.code {deparse1(rhs)}}: there are no random effects.",
      i = "Write {.code group = ~{deparse1(rhs[[3]])}} to give all rows of a group one class, or add
           it to the formula as a factor.",
      i = "The zero part goes after a single {.code |}, as in {.code y ~ x | z}."
    ))
  }
  if (is_call_to(rhs, formula_operators)) lapply(as.list(rhs)[-1], check_no_bars)
}

# The formulas of the mean, the shares and each gate. A part with a weight per row has none.
part_formulas <- function(arguments) {
  names <- c("mixing", names(zero_parts[[arguments$zeros]]$gates))
  parts <- lapply(stats::setNames(nm = names), function(name) {
    part <- arguments[[name]]
    individual <- name %in% c("mixing", "zi")
    if (individual && identical(part, "individual")) {
      return(NULL)
    }
    if (!inherits(part, "formula") || length(part) != 2) {
      refuse(paste0(
        "{.arg {name}} must be a one-sided formula such as {.code ~1} or {.code ~age}",
        if (individual) ", or {.val individual}",
        "."
      ))
    }
    part
  })
  formula <- arguments$formula
  parts <- c(list(mean = formula_of(formula[[3]], env = environment(formula))), parts)
  parts <- Filter(Negate(is.null), parts)
  lapply(parts, function(part) check_no_bars(part[[2]]))
  parts
}

# Spells out `.` as the given columns, and drops the variables that `-` removed.
expand_dot <- function(formula, columns) {
  if (!"." %in% all.vars(formula)) {
    return(formula)
  }
  every <- Reduce(function(a, b) call("+", a, b), lapply(columns, as.name)) %||% 1
  formula[[2]] <- do.call(substitute, list(formula[[2]], list(. = call("(", every))))
  terms <- parsed_terms(formula)
  offsets <- vapply(term_variables(terms)[attr(terms, "offset")], deparse1, "")
  labels <- c(attr(terms, "term.labels"), offsets)
  stats::reformulate(
    if (length(labels) > 0) labels else "1",
    intercept = attr(terms, "intercept") == 1,
    env = environment(formula)
  )
}

parsed_terms <- function(formula) {
  tryCatch(stats::terms(formula_of(right_side(formula))), error = function(e) {
    refuse("Cannot read the formula {.code {deparse1(formula)}}: {conditionMessage(e)}.")
  })
}

term_variables <- function(terms) {
  variables <- as.list(attr(terms, "variables"))[-1]
  stats::setNames(variables, vapply(variables, deparse1, ""))
}

# The expression of each response: the arguments of `cbind()`, or the whole left side.
response_expressions <- function(lhs) {
  responses <- if (is_call_to(lhs, "cbind")) as.list(lhs)[-1] else list(lhs)
  if (length(responses) == 0) {
    refuse("{.code cbind()} needs at least one response.")
  }
  given <- names(responses) %||% character(length(responses))
  stats::setNames(responses, ifelse(given == "", vapply(responses, deparse1, ""), given))
}

group_expression <- function(group) {
  if (is.character(group) && length(group) == 1) {
    group <- formula_of(as.name(group))
  }
  if (is.null(group)) {
    return(NULL)
  }
  if (
    !inherits(group, "formula") ||
      length(group) != 2 ||
      !is.language(group[[2]]) ||
      is_call_to(group[[2]], c(formula_operators, "|"))
  ) {
    refuse("{.arg group} must name one column, as in {.code group = ~id}.")
  }
  group
}
