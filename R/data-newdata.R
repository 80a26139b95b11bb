# Replays a fit's recipe on new data.

# The table for `newdata`, or the fitted one. With `response = FALSE` the responses need not be
# there. `na_action = "exclude"` keeps the place of each dropped row, whatever the fit was told.
table_for <- function(fit, newdata, response = TRUE, na_action = fit$arguments$na_action, ...) {
  check_fit(fit)
  if (!is.null(newdata)) {
    newdata <- as_newdata(newdata, fit)
    anonymous <- !has_columns(newdata, list(fit$recipe$group), fit)
    return(new_table(fit, newdata, response, anonymous, ...))
  }
  table <- fit$table
  if (na_action == "omit") {
    table$index <- table$index[!is.na(table$index)]
  }
  table
}

# If the rows are `anonymous`, each is a new customer. Rows without a response may be given a
# binomial's `trials`, in place of those in `newdata`. Only `labelled` rows keep a known class.
new_table <- function(
  fit,
  newdata,
  response,
  anonymous,
  trials = NULL,
  labelled = response,
  weights = NULL
) {
  recipe <- fit$recipe
  env <- formula_env(fit$arguments$captured)
  absent <- absent_level_variables(fit, newdata)
  recipe$variables[names(absent)] <- NULL
  needed <- c(recipe$variables, if (response) c(recipe$responses, recipe$group))
  columns <- new_columns(newdata, needed, fit)
  covariates <- replay_variables(recipe$variables, columns, fit$arguments, env)
  responses <- if (response) {
    values <- replay_variables(recipe$responses, columns, fit$arguments, env)
    without_residues(split_responses(values), recipe)
  } else {
    recipe[c("outcomes", "unanswered")] <- list(NULL, TRUE)
    placeholder_responses(fit, newdata, env, trials)
  }
  units <- new_units(fit, newdata, env, anonymous, labelled)
  if (length(absent) > 0) {
    # No level can have such a name, since spaces around text are dropped.
    own <- units$group %||% units$set %||% seq_len(nrow(newdata))
    covariates[names(absent)] <- list(paste(" ", own))
  }
  distinct <- worthwhile_distinct(responses, covariates, units, weights, recipe)
  missing <- c(
    missing_values(distinct, recipe),
    if (anyNA(distinct$group)) list(is.na(distinct$group))
  )
  distinct <- keep_distinct(distinct, is_complete(missing, length(distinct$first), distinct$set))
  if (length(distinct$first) == 0) {
    return(c(list(index = distinct$index), empty_table(fit)))
  }
  table <- finish_table(distinct, distinct$first, recipe)
  if (anonymous && !is.null(recipe$group)) {
    table$ids <- NULL
  }
  table
}

# The `group`, the `known` class and the `set` of each new row.
new_units <- function(fit, newdata, env, anonymous, labelled) {
  recipe <- fit$recipe
  given <- function(x) {
    if (has_columns(newdata, list(x), fit)) {
      evaluate_column(x, new_columns(newdata, list(x), fit), env)
    }
  }
  set <- if (is_choice(fit)) given(recipe$set) %||% rep(1L, nrow(newdata))
  list(
    group = if (!anonymous) given(recipe$group) else if (is.null(set)) seq_len(nrow(newdata)),
    known = if (labelled) given(recipe$known),
    set = set
  )
}

# The core needs a row, though no result will point to it.
empty_table <- function(fit) c(list(ids = fit$table$ids[0]), table_rows(fit$table, 1))

# `distinct_rows()`, unless some groups show that few rows repeat: sorting millions of them would
# then cost more than it saves.
worthwhile_distinct <- function(responses, covariates, units, weights, recipe) {
  size <- nrow(covariates)
  if (size > 1e5 && !is.null(units$group) && is.null(units$set)) {
    some <- which(units$group %in% spaced(units$group, 200))
    of_some <- function(columns) lapply(columns, take, some)
    sample <- distinct_rows(
      of_some(responses),
      take_rows(covariates, some),
      of_some(units),
      NULL,
      recipe
    )
    if (length(sample$first) > 0.7 * length(some)) {
      rows <- list(index = seq_len(size), first = seq_len(size))
      rows$frequency <- weights %||% rep(1, size)
      return(c(rows, list(responses = responses, covariates = covariates), units))
    }
  }
  distinct_rows(responses, covariates, units, weights, recipe)
}

as_newdata <- function(newdata, fit) {
  if (length(fit$recipe$responses) == 1 && length(fit$arguments$data) == 1) {
    newdata <- wrap_response(newdata, fit$arguments$data)
  }
  newdata <- check_data(newdata, "newdata")
  rows <- if (is.data.frame(newdata)) nrow(newdata) else NROW(newdata[[1]])
  if (rows == 0) {
    refuse("{.arg newdata} has no rows.")
  }
  new_frame(as.list(newdata), rows)
}

# A fit to a bare vector or matrix, the one column of `data`, takes new responses bare as well.
wrap_response <- function(newdata, data) {
  inner <- colnames(data[[1]])
  given <- colnames(newdata)
  wrap <- function(x) stats::setNames(list(x), names(data))
  if (names(data) %in% given) {
    newdata
  } else if (length(inner) > 0 && all(inner %in% given)) {
    wrap(as.data.frame(newdata)[inner])
  } else if (is.atomic(newdata) && is.null(given)) {
    wrap(newdata)
  } else {
    newdata
  }
}

# The fitted columns that some expressions use.
columns_used <- function(expressions, fit) {
  intersect(unlist(lapply(expressions, function(x) looked_up(x)$values)), names(fit$arguments$data))
}

has_columns <- function(newdata, expressions, fit) {
  all(columns_used(expressions, fit) %in% names(newdata))
}

required_columns <- function(newdata, names, arg = "newdata") {
  absent <- setdiff(names, names(newdata))
  if (length(absent) > 0) {
    refuse("{.arg {arg}} needs the column{?s} {.field {absent}}.")
  }
  as.list(newdata)[names]
}

new_columns <- function(newdata, expressions, fit) {
  names <- columns_used(expressions, fit)
  columns <- Map(in_fitted_units, required_columns(newdata, names), fit$arguments$data[names])
  columns <- plain_columns(columns, nrow(newdata))
  recipe <- fit$recipe
  levels <- is_level_column(names(recipe$variables))
  ids <- columns_used(c(recipe[unit_columns], recipe$variables[levels]), fit)
  ids <- setdiff(ids, columns_used(recipe$variables[!levels], fit))
  for (name in names) {
    columns[[name]] <- as_fitted(columns[[name]], fit$arguments$data[[name]], name, name %in% ids)
  }
  columns
}

in_fitted_units <- function(new, old) {
  units <- attr(old, "time_units")
  if (inherits(new, "difftime") && !is.null(units)) as.numeric(new, units = units) else new
}

# Gives a new column the type of the fitted one, so that the formulas do the same with both.
as_fitted <- function(new, old, name, is_id) {
  if (NCOL(old) != NCOL(new)) {
    refuse("{.field {name}} must have {NCOL(old)} column{?s}, as in the fit.")
  }
  if (inherits(old, c("Date", "POSIXct")) && !inherits(new, class(old)[1])) {
    refuse("{.field {name}} must be a {class(old)[1]}, as in the fit.")
  }
  if (inherits(old, "POSIXct")) {
    attr(new, "tzone") <- attr(old, "tzone")
  }
  if (is.factor(old)) {
    # Codes such as `as.integer(size)` must come from the fitted levels.
    factor(new, union(levels(old), stats::na.omit(as.character(new))), ordered = is.ordered(old))
  } else if (is.numeric(old) && !is_id) {
    as_numbers(new, is.integer(old), name)
  } else {
    as_text_or_flags(new, is.logical(old))
  }
}

as_text_or_flags <- function(x, flags) {
  if (is.factor(x)) {
    x <- as.character(x)
  }
  if (flags && all(x %in% c("TRUE", "FALSE", NA))) x == "TRUE" else x
}

# Text would be compared as text, and 100000 is another level as an integer than as a double.
as_numbers <- function(x, integer, name) {
  if (!is.object(x) && typeof(x) == if (integer) "integer" else "double") {
    return(x)
  }
  numbers <- if (is.factor(x)) as.character(x) else unclass(x)
  suppressWarnings(storage.mode(numbers) <- "double")
  if (any(is.na(numbers) & !is.na(x))) {
    refuse_text(x, name, seq_along(x))
  }
  if (integer && all(numbers == round(numbers) & abs(numbers) < 2^31, na.rm = TRUE)) {
    storage.mode(numbers) <- "integer"
  }
  numbers
}

# Responses that are valid and say nothing, but for the binomial's number of trials.
placeholder_responses <- function(fit, newdata, env, trials) {
  recipe <- fit$recipe
  if (has_trials(recipe$family)) {
    trials <- rep_len(trials %||% new_trials(fit, newdata, env), nrow(newdata))
    return(list(successes = numeric(nrow(newdata)), trials = trials))
  }
  value <- function(family, levels) levels[1] %||% if (is_discrete(family)) 0 else 0.5
  values <- Map(value, response_families(fit), recipe$answers %||% list(NULL))
  stats::setNames(lapply(values, rep, nrow(newdata)), colnames(fit$table$y))
}

# The trials that `newdata` gives; where it gives none, one if every fitted row had one.
new_trials <- function(fit, newdata, env) {
  proportions <- isTRUE(fit$recipe$proportions)
  responses <- fit$recipe$responses[if (proportions) 2 else TRUE]
  single <- all(fit$table$trials == 1)
  names <- columns_used(responses, fit)
  if (single && (length(fit$recipe$responses) == 1 || !any(names %in% names(newdata)))) {
    return(rep(1, nrow(newdata)))
  }
  unknown <- Filter(function(name) !name %in% names(newdata) || anyNA(newdata[[name]]), names)
  trials_if <- function(filler) {
    for (name in unknown) {
      known <- newdata[[name]] %||% rep(NA, nrow(newdata))
      newdata[[name]] <- ifelse(is.na(known), filler, known)
    }
    columns <- new_columns(newdata, responses, fit)
    values <- split_responses(evaluate_variables(responses, columns, env))
    Reduce(`+`, without_residues(values, fit$recipe))
  }
  # `cbind(s, n - s)` needs only `n`: the sum is the same whatever stands in for `s`.
  trials <- trials_if(0)
  trials[trials != trials_if(1)] <- if (single) 1 else NA
  if (all(is.na(trials))) {
    refuse("{.arg newdata} must give the number of trials: it lacks {.field {unknown}}.")
  }
  trials
}
