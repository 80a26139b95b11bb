#' Refit with changes
#'
#' Refits from the columns and the evaluated priors that the fit kept, so the original data and
#' variables need not exist any more. A new `prior` replaces the old ones on the same variables and
#' keeps the others; `prior = NULL` returns to the defaults.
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
  changes <- collect_changes(zero_parts[[arguments$zeros]]$verb, ...)
  formula <- if (missing(formula.)) changes$values$formula else formula.
  if (!is.null(formula)) {
    arguments <- update_formula(arguments, formula)
  }
  changes$values$formula <- NULL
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
  arguments[["prior"]] <- lapply(arguments[["prior"]], replace, "inherited", TRUE)
  arguments
}

# The arguments of an `update()` call, with `weights` and `subset` left unevaluated.
collect_changes <- function(verb, ...) {
  expressions <- as.list(substitute(list(...)))[-1]
  names <- names(expressions) %||% character(length(expressions))
  names[names == "newdata"] <- "data"
  unknown <- setdiff(names, names(formals(verb)))
  if (length(unknown) > 0) {
    refuse("{.fn update} takes the named arguments of {.fn {verb}}, and not {.val {unknown}}.")
  }
  plain <- which(!names %in% c("weights", "subset"))
  values <- stats::setNames(lapply(plain, function(i) ...elt(i)), names[plain])
  list(values = values, rows = expressions[names %in% c("weights", "subset")])
}

apply_changes <- function(arguments, changes, caller) {
  values <- changes$values
  weights <- changes$rows$weights
  if ("data" %in% names(values)) {
    values$data <- check_data(values$data)
    if (!"weights" %in% names(changes$rows) && !is.null(arguments$weights)) {
      weights <- arguments$weights_expression %||%
        refuse("New {.arg data} needs new {.arg weights}, or {.code weights = NULL}.")
    }
    arguments$row_numbers <- NULL
  }
  if ("weights" %in% names(changes$rows)) {
    arguments[c("weights", "weights_expression")] <- list(NULL)
  }
  if (any(c("cores", "parallel_chains") %in% names(values))) {
    arguments[c("cores", "parallel_chains")] <- list(NULL)
  }
  if ("na.action" %in% names(values)) {
    arguments$na_action <- na_action_name(values$na.action)
  }
  values$na.action <- NULL
  arguments[names(values)] <- values
  look_up_rows(arguments, weights, changes$rows$subset, caller)
}

update_formula <- function(arguments, formula) {
  if (!inherits(formula, "formula")) {
    refuse("The second argument of {.fn update} must be a formula; name the others.")
  }
  old <- arguments$formula
  env <- list2env(as.list(environment(old), all.names = TRUE), parent = environment(formula))
  merged <- function(old, rhs) {
    check_no_bars(rhs)
    if ("." %in% all.vars(rhs)) {
      stats::update.formula(formula_of(right_side(old)), formula_of(rhs))[[2]]
    } else {
      rhs
    }
  }
  rhs <- right_side(formula)
  gate <- gates_of(arguments$zeros %||% "none")
  if (is_call_to(rhs, "|") && length(gate) == 1) {
    before <- if (is.character(arguments[[gate]])) ~1 else arguments[[gate]]
    arguments[[gate]] <- formula_of(merged(before, rhs[[3]]), env = env)
    rhs <- rhs[[2]]
  }
  lhs <- if (length(formula) == 3) {
    do.call(substitute, list(formula[[2]], list(. = old[[2]])))
  } else {
    old[[2]]
  }
  arguments$formula <- formula_of(if (is_call_to(rhs, "|")) rhs else merged(old, rhs), lhs, env)
  arguments
}

#' @rdname update.mazeru_mixture
#' @export
update.mazeru_lda <- function(object, formula., ...) { # nolint: object_name_linter.
  arguments <- refit_arguments(check_fit(object))
  changes <- collect_changes("fit_lda", ...)
  formula <- if (missing(formula.)) changes$values$formula else formula.
  changes$values$formula <- NULL
  if (is_count_matrix(changes$values$data)) {
    formula <- changes$values$data
    changes$values$data <- NULL
  }
  if (is_count_matrix(formula)) {
    arguments[c("weights", "weights_expression", "data")] <- NULL
  } else if (inherits(formula, "formula") && !is.null(arguments$formula)) {
    formula <- update_formula(arguments, formula)$formula
  }
  if (!is.null(formula %||% changes$values$data)) {
    arguments$formula <- check_purchase_formula(formula %||% arguments$formula)
    arguments$cells <- NULL
  }
  fit_topics(apply_changes(arguments, changes, parent.frame()))
}
