# Takes the user's formulas apart.

is_call_to <- function(x, names) is.call(x) && is.name(x[[1]]) && as.character(x[[1]]) %in% names

# Applies `f` to those arguments of a call that are calls themselves.
map_calls <- function(x, f, ...) {
  for (i in which(vapply(x, is.call, TRUE)[-1]) + 1) {
    x[[i]] <- f(x[[i]], ...)
  }
  x
}

formula_operators <- c("+", "-", "*", ":", "/", "^", "(", "%in%")

formula_of <- function(rhs, lhs = NULL, env = baseenv()) {
  structure(as.call(c(as.name("~"), lhs, rhs)), class = "formula", .Environment = env)
}

right_side <- function(formula) formula[[length(formula)]]

is_one_sided <- function(x) inherits(x, "formula") && length(x) == 2

is_two_sided <- function(x) inherits(x, "formula") && length(x) == 3

# Whether one side of a formula stands for one column, and not for several terms.
is_one_column <- function(x) is.language(x) && !is_call_to(x, c(formula_operators, "|"))

# Turns whatever stands for the formula into one. `label` is what the user typed.
as_model_formula <- function(formula, label, env) {
  if (is_string(formula) && grepl("~", formula, fixed = TRUE)) {
    formula <- tryCatch(stats::as.formula(formula, env), error = function(e) {
      refuse("Cannot read the formula {.val {formula}}.")
    })
  }
  if (!inherits(formula, "formula")) {
    return(formula_for_values(formula, response_name(label)))
  }
  if (!is_two_sided(formula)) {
    refuse("The formula needs a response, as in {.code n_buy ~ 1}.")
  }
  formula_of(formula[[3]], formula[[2]], environment(formula) %||% env)
}

# `n_buy` for `n_buy`, `dat$n_buy` and `dat[["n_buy"]]`; otherwise `y`.
response_name <- function(label) {
  name <- if (is_call_to(label, c("$", "[["))) label[[3]] else label
  if (is.name(name) || is_string(name)) as.character(name) else "y"
}

# `name ~ 1`, for responses that were given as a vector, a matrix or a data frame.
formula_for_values <- function(x, name) {
  if (is.null(x) || inherits(x, "table") || !(is.atomic(x) || is.data.frame(x))) {
    refuse(c(
      "{.arg formula} must be a formula such as {.code n_buy ~ 1}, or a vector of responses.",
      i = "For a table of frequencies, use {.arg weights}."
    ))
  }
  values <- if (is.data.frame(x)) as.list(x) else stats::setNames(list(x), name)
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
  gate <- gates_of(arguments$zeros)
  if (length(gate) != 1) {
    refuse(c(
      "{.code |} in a formula sets off the covariates of a zero part, and this model has no
       single one.",
      i = switch(
        arguments$zeros,
        none = "Write {.code mixing = ~z} for covariates on the shares, {.code x + (1 | id)} for
         random effects, or use {.fn fit_zip} or {.fn fit_hurdle}.",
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

# brms writes trials, weights and censoring after a bar, which R would take for a logical or.
check_left_side <- function(lhs) {
  if (is_call_to(lhs, c("|", "||"))) {
    refuse(c(
      "Cannot use {.code {deparse1(lhs)}}: the left side of a formula takes no bar.",
      i = "For trials, write {.code cbind(successes, failures)}; for frequencies, use
           {.arg weights}; and for a logical or, {.code I(a | b)}."
    ))
  }
  if (is_call_to(lhs, c("(", "cbind"))) lapply(as.list(lhs)[-1], check_left_side)
}

check_response_on_right <- function(responses, parts) {
  responses <- vapply(responses, deparse1, "", backtick = TRUE)
  for (rhs in Filter(Negate(is.numeric), parts)) {
    twice <- intersect(responses, attr(parsed_terms(formula_of(rhs)), "term.labels"))
    if (length(twice) > 0) {
      refuse("{.field {twice}} is a response, so it cannot be a covariate too: leave it out.")
    }
  }
}

# The words that may stand in place of a part's formula.
part_words <- c(mixing = "individual", zi = "individual", dispersion = "shared")

# The formulas of the mean, the shared terms, the dispersion, the shares and each gate. A part that
# is given by a word has none.
part_formulas <- function(arguments) {
  optional <- c("shared", "dispersion")
  names <- c(optional, "mixing", gates_of(arguments$zeros))
  parts <- lapply(stats::setNames(nm = names), function(name) {
    part <- arguments[[name]]
    word <- unname(part_words[name])
    if ((is.null(part) && name %in% optional) || (!is.na(word) && identical(part, word))) {
      return(NULL)
    }
    if (!is_one_sided(part)) {
      refuse(paste0(
        "{.arg {name}} must be a one-sided formula such as {.code ~age}",
        if (!is.na(word)) ", or {.val {word}}",
        "."
      ))
    }
    part
  })
  formula <- arguments$formula
  parts <- c(list(mean = formula_of(formula[[3]], env = environment(formula))), parts)
  parts <- Filter(Negate(is.null), parts)
  lapply(parts, function(part) {
    split_bars(part[[2]])
    formula_of(bare_offsets(part[[2]]), env = environment(part))
  })
}

# `terms()` knows an offset only by its bare name, and would give `stats::offset()` a slope.
bare_offsets <- function(rhs) {
  if (is_call_to(rhs, formula_operators)) {
    rhs[-1] <- lapply(as.list(rhs)[-1], bare_offsets)
  } else if (is.call(rhs) && identical(rhs[[1]], quote(stats::offset))) {
    rhs[[1]] <- quote(offset)
  }
  rhs
}

# Replaces each `.` that stands for terms. Inside a call, it may be a pipe's.
replace_dot <- function(rhs, terms) {
  if (identical(rhs, quote(.))) {
    return(call("(", terms))
  }
  if (is_call_to(rhs, formula_operators)) rhs[-1] <- lapply(as.list(rhs)[-1], replace_dot, terms)
  rhs
}

has_dot <- function(rhs) !identical(replace_dot(rhs, 1), rhs)

# Spells out `.` as the given columns, and drops the variables that `-` removed.
expand_dot <- function(formula, columns) {
  if (!has_dot(formula[[2]])) {
    return(formula)
  }
  bars <- split_bars(formula[[2]])$bars
  columns <- setdiff(columns, unlist(lapply(bars, function(bar) all.vars(bar[[3]]))))
  formula[[2]] <- replace_dot(fixed_terms(formula[[2]]), added(lapply(columns, as.name)) %||% 1)
  terms <- parsed_terms(formula)
  offsets <- vapply(term_variables(terms)[attr(terms, "offset")], deparse1, "")
  labels <- c(attr(terms, "term.labels"), offsets)
  fixed <- stats::reformulate(
    if (length(labels) > 0) labels else "1",
    intercept = attr(terms, "intercept") == 1
  )
  formula_of(with_bars(fixed[[2]], bars), env = environment(formula))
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

# The variables on the right side of one part's formula.
part_variables <- function(rhs) term_variables(parsed_terms(formula_of(rhs)))

# Those of several right sides, each once.
covariates_in <- function(sides) {
  variables <- do.call(c, lapply(unname(Filter(Negate(is.numeric), sides)), part_variables))
  variables[!duplicated(names(variables))] %||% list()
}

is_offset <- function(name) startsWith(as.character(name), "offset(")

# The expression of each response: the arguments of `cbind()`, or the whole left side.
response_expressions <- function(lhs) {
  responses <- if (is_call_to(lhs, "cbind")) as.list(lhs)[-1] else list(lhs)
  if (length(responses) == 0) {
    refuse("{.code cbind()} needs at least one response.")
  }
  given <- names(responses) %||% character(length(responses))
  stats::setNames(responses, ifelse(given == "", vapply(responses, deparse1, ""), given))
}

# The formula of `group`, `known` or `set`, which each name one column.
column_formula <- function(arguments, name) {
  formula <- arguments[[name]]
  if (is_string(formula)) {
    formula <- formula_of(as.name(formula))
  }
  if (!is.null(formula) && (!is_one_sided(formula) || !is_one_column(formula[[2]]))) {
    example <- c(group = "id", known = "segment", set = "trip")[[name]]
    refuse("{.arg {name}} must name one column, as in {.code {name} = ~{example}}.")
  }
  formula
}
