# From the user's arguments to the fitted table and its recipe.

unit_columns <- c(group = "group", known = "known", set = "set")

# Replaces the formulas and data in `arguments` by copies that refer to nothing outside them.
detach_arguments <- function(arguments) {
  arguments <- split_at_bar(arguments)
  data <- check_data(arguments$data)
  columns <- lapply(unit_columns, column_formula, arguments = arguments)
  columns <- Filter(Negate(is.null), columns)
  check_left_side(arguments$formula[[2]])
  response <- formula_of(arguments$formula[[2]], env = environment(arguments$formula))
  taken <- unlist(lapply(c(response, columns, arguments$weights_expression), all.vars))
  parts <- lapply(part_formulas(arguments), expand_dot, setdiff(names(data), taken))
  captured <- capture(c(list(response = response), parts, columns), data)
  formulas <- captured$formulas
  arguments[names(formulas)] <- formulas
  arguments$formula <- formula_of(formulas$mean[[2]], formulas$response[[2]])
  arguments[c("mean", "response")] <- NULL
  weights_as_trials(keep_captured(arguments, captured), names(data))
}

new_recipe <- function(arguments, env) {
  parts <- lapply(part_formulas(arguments), right_side)
  grouped <- grouped_terms(parts)
  parts <- lapply(parts, fixed_terms)
  if (identical(parts$dispersion, 1) && !"dispersion" %in% lapply(grouped, `[[`, "part")) {
    parts$dispersion <- NULL
  }
  sides <- c(parts, lapply(grouped, `[[`, "rhs"))
  variables <- c(covariates_in(sides), level_variables(grouped))
  responses <- response_expressions(arguments$formula[[2]])
  check_response_on_right(c(responses, arguments$formula[[2]]), sides)
  if (!is.null(arguments$trials)) {
    responses <- c(responses, stats::setNames(list(arguments$trials), deparse1(arguments$trials)))
  }
  frozen <- function(variables) lapply(variables, freeze_variable, arguments, env)
  with_shared_terms(list(
    family = arguments$family,
    zeros = arguments$zeros,
    parts = parts,
    gates = stats::setNames(nm = gates_of(arguments$zeros)),
    responses = frozen(responses),
    proportions = !is.null(arguments$trials),
    variables = frozen(variables),
    grouped = grouped,
    group = arguments$group[[2]],
    known = arguments$known[[2]],
    set = arguments[["set"]][[2]],
    per_group = identical(arguments$zi_level, "group")
  ))
}

# The ids of the groups, or the labels of the known classes.
evaluate_column <- function(expression, columns, env) {
  if (is.null(expression)) {
    return(NULL)
  }
  variable <- stats::setNames(list(expression), deparse1(expression))
  values <- evaluate_variables(variable, columns, env)[[1]]
  if (NCOL(values) > 1) {
    refuse("{.field {names(variable)}} must be one column.")
  }
  values
}

training_data <- function(arguments) {
  env <- formula_env(arguments$captured)
  recipe <- new_recipe(arguments, env)
  responses <- split_responses(fitted_variables(recipe$responses, arguments, env))
  recipe$family <- match_families(recipe$family, responses)
  check_responses(responses, recipe, arguments)
  distinct <- distinct_rows(
    without_residues(responses, recipe),
    fitted_variables(recipe$variables, arguments, env),
    lapply(recipe[unit_columns], evaluate_column, arguments$data, env),
    arguments$weights,
    recipe
  )
  rows <- arguments$row_numbers[distinct$first] %||% distinct$first

  missing <- missing_values(distinct, recipe)
  complete <- is_complete(missing, length(rows), distinct$set)
  used <- complete & distinct$frequency > 0
  check_missing(missing, used, rows, arguments$na_action)
  check_missing_cells(distinct$responses, used, rows, recipe, arguments$na_action)
  refuse_row(
    complete & is.na(distinct$group),
    deparse1(recipe$group),
    distinct$group,
    rows,
    "names the groups and cannot be missing",
    "Give the row an id, or leave it out."
  )
  dropped <- if (all(complete)) 0 else sum(!complete[distinct$index])

  recipe$factors <- learn_factors(distinct$covariates, recipe$variables, rows, used)
  recipe$answers <- learn_answers(distinct$responses, used, recipe)
  recipe$outcomes <- learn_outcomes(distinct$responses, recipe)
  recipe$labels <- learn_labels(distinct$known, used, recipe, arguments$k)
  keep <- complete & has_known_levels(distinct, recipe)
  distinct <- keep_distinct(distinct, keep)
  if (!is.null(recipe$set)) {
    recipe$constants <- learn_set_constants(distinct, recipe)
  }
  recipe$levels <- learn_grouping_levels(distinct$covariates, recipe$grouped)
  table <- finish_table(distinct, rows[keep], recipe, arguments$k)
  recipe$grouped <- Map(learn_term, recipe$grouped, table$bars, list(table))
  if (!is.null(arguments$held_out)) {
    table$frequency <- table$frequency - held_out_counts(table, arguments$held_out)
  }
  note_lookalikes(table$ids, deparse1(recipe$group))
  note_dropped(dropped, missing)
  list(recipe = recipe, table = table, covariates = distinct$covariates, dropped = dropped)
}
