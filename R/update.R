#' Refit with changes
#'
#' Refits from the columns and the evaluated priors that the fit kept, so the original data and
#' variables need not exist any more. A new `prior` replaces the old ones on the same variables and
#' keeps the others; `prior = NULL` returns to the defaults. In every formula, a dot stands for the
#' terms that were there, as in `zi = ~ . + age`.
#'
#' @param object A fit.
#' @param formula. A formula, in which `.` stands for what was there, as in `. ~ . + price`; or, for
#'   LDA, a matrix of counts.
#' @param ... Named arguments of the function that made the fit. Columns that the fit did not use
#'   need `data`. With new `data`, the old `subset` no longer applies.
#' @return A new fit.
#' @examples
#' fit <- fit_mixture(n_buy ~ 1, sweets, k = 1)
#' update(fit, k = 2)
#' update(fit, . ~ price, data = sweets)
#' @export
update.mazeru_mixture <- function(object, formula., ...) { # nolint: object_name_linter.
  arguments <- refit_arguments(check_fit(object))
  verb <- if (is_choice(object)) "fit_choice" else zero_parts[[arguments$zeros]]$verb
  changes <- collect_changes(verb, ...)
  formula <- if (missing(formula.)) changes$values$formula else formula.
  if (!is.null(formula)) {
    arguments <- update_formula(arguments, formula)
  }
  changes$values$formula <- NULL
  for (part in names(Filter(is_one_sided, changes$values))) {
    changes$values[[part]] <- update_part(arguments[[part]], changes$values[[part]])
  }
  # `$` would take `prior_only` for `prior`.
  if (!is.null(changes$values[["prior"]])) {
    given <- parse_priors(changes$values[["prior"]])
    changes$values$prior <- c(arguments$prior[setdiff(names(arguments$prior), names(given))], given)
  }
  fit_model(apply_changes(arguments, changes, parent.frame()))
}

# The fit's arguments, ready to be fitted again.
refit_arguments <- function(fit) {
  arguments <- fit$arguments
  env <- formula_env(arguments$captured)
  for (name in names(Filter(function(x) inherits(x, "formula"), arguments))) {
    environment(arguments[[name]]) <- env
  }
  if (!is.null(arguments$trials)) {
    arguments$weights <- evaluate(arguments$trials, arguments$data, env)
  }
  arguments[["prior"]] <- lapply(arguments[["prior"]], replace, "inherited", TRUE)
  arguments
}

# The arguments of an `update()` call, with `weights` and `subset` left unevaluated.
collect_changes <- function(verb, ...) {
  expressions <- rlang::enquos0(...)
  names <- names(expressions) %||% character(length(expressions))
  names[names == "newdata"] <- "data"
  unknown <- setdiff(names, setdiff(names(formals(verb)), "..."))
  if (length(unknown) > 0) {
    refuse(c(
      "{.fn update} takes the named arguments of {.fn {verb}}, and not {.val {unknown}}.",
      argument_advice(unknown)
    ))
  }
  plain <- which(!names %in% c("weights", "subset"))
  values <- stats::setNames(lapply(plain, function(i) ...elt(i)), names[plain])
  list(values = values, rows = as.list(expressions)[names %in% c("weights", "subset")])
}

apply_changes <- function(arguments, changes, caller) {
  values <- changes$values
  rows <- changes$rows
  if ("data" %in% names(values)) {
    values$data <- check_data(values$data)
    if (!"weights" %in% names(changes$rows) && !is.null(arguments$weights)) {
      weights <- arguments$weights_expression %||%
        refuse("New {.arg data} needs new {.arg weights}, or {.code weights = NULL}.")
      rows$weights <- rlang::new_quosure(weights, caller)
    }
    arguments[c("row_numbers", "before_subset")] <- NULL
  }
  if ("weights" %in% names(changes$rows)) {
    arguments[c("weights", "weights_expression", "trials", "before_subset")] <- list(NULL)
  }
  if (any(c("cores", "parallel_chains") %in% names(values))) {
    arguments[c("cores", "parallel_chains")] <- list(NULL)
  }
  if ("na.action" %in% names(values)) {
    arguments$na_action <- na_action_name(values$na.action)
  }
  values$na.action <- NULL
  arguments[names(values)] <- values
  look_up_rows(arguments, rows)
}

update_formula <- function(arguments, formula) {
  if (!inherits(formula, "formula")) {
    refuse("The second argument of {.fn update} must be a formula; name the others.")
  }
  old <- arguments$formula
  env <- environment(formula)
  rhs <- right_side(formula)
  gate <- gates_of(arguments$zeros %||% "none")
  if (is_call_to(rhs, "|") && length(gate) == 1) {
    arguments[[gate]] <- update_part(arguments[[gate]], formula_of(rhs[[3]], env = env))
    rhs <- rhs[[2]]
  }
  lhs <- if (length(formula) == 3) {
    do.call(substitute, list(formula[[2]], list(. = old[[2]])))
  } else {
    old[[2]]
  }
  if (!is_call_to(rhs, "|")) {
    rhs <- update_part(old, formula_of(rhs, env = env))[[2]]
  }
  arguments$formula <- formula_of(rhs, lhs, joint_env(old, formula))
  arguments
}

# The one-sided formula `new`, in which a dot stands for the terms of `old`.
update_part <- function(old, new) {
  if (!inherits(old, "formula")) {
    old <- formula_of(1)
  }
  rhs <- new[[2]]
  if (has_dot(rhs)) {
    rhs <- stats::update.formula(formula_of(right_side(old)), formula_of(rhs))[[2]]
  }
  formula_of(rhs, env = joint_env(old, new))
}

# What the fit kept for its `old` formula, but for the names that `new` uses and has for itself.
joint_env <- function(old, new) {
  env <- environment(new) %||% baseenv()
  kept <- if (!identical(environment(old), baseenv())) as.list(environment(old), all.names = TRUE)
  renewed <- Filter(
    function(name) exists(name, env) && is.function(get(name, env)) == is.function(kept[[name]]),
    unlist(looked_up(new))
  )
  list2env(as.list(kept[setdiff(names(kept), renewed)]), parent = env)
}
