# Rows with missing values.

na_action_name <- function(action) {
  actions <- list(exclude = stats::na.exclude, omit = stats::na.omit, fail = stats::na.fail)
  for (name in names(actions)) {
    if (identical(action, actions[[name]]) || identical(action, paste0("na.", name))) {
      return(name)
    }
  }
  refuse("{.arg na.action} must be {.code na.exclude}, {.code na.omit} or {.code na.fail}.")
}

# Whether these are several responses, whose missing cells are integrated out.
allows_holes <- function(responses, recipe) length(responses) > 1 && !has_trials(recipe$family)

# A number for each way in which measurements are missing from a row, or NULL if none is.
hole_patterns <- function(responses, recipe) {
  real <- supports_of(families_in(recipe, length(responses))) == "real"
  holed <- Filter(anyNA, responses[real])
  if (length(holed) > 0) Reduce(function(code, y) 2 * code + is.na(y), holed, 0)
}

check_missing_cells <- function(responses, used, rows, recipe, na_action) {
  if (!allows_holes(responses, recipe)) {
    return(invisible())
  }
  for (name in names(Filter(function(y) all(is.na(y[used])), responses))) {
    refuse("{.field {name}} is missing in every row, so leave it out.")
  }
  measured <- supports_of(families_in(recipe, length(responses))) != "category"
  check_missing(lapply(responses[measured], is.na), used, rows, na_action)
}

# For each variable that has any, which distinct rows are missing.
missing_values <- function(distinct, recipe) {
  responses <- distinct$responses
  if (allows_holes(responses, recipe)) {
    # A row with no response at all has nothing to say.
    silent <- Reduce(`&`, lapply(responses, is.na))
    responses <- list("every response" = ifelse(silent, NA, 0))
  }
  variables <- c(responses, distinct$covariates, list(weights = distinct$frequency))
  if (!is.null(recipe$set)) {
    names(variables)[length(variables)] <- deparse1(recipe$set)
  }
  names(variables) <- sub("^\\| ", "", names(variables))
  lapply(Filter(anyNA, variables), function(x) !stats::complete.cases(x))
}

# Which of `rows` rows are in none of the masks in `missing`. A `set` of alternatives goes whole.
is_complete <- function(missing, rows, set = NULL) {
  holed <- Reduce(`|`, missing, logical(rows))
  if (is.null(set)) !holed else !set %in% set[holed]
}

check_missing <- function(missing, used, rows, na_action) {
  if (na_action == "fail") {
    for (name in names(missing)) {
      refuse_row(
        missing[[name]],
        name,
        NA[seq_along(rows)],
        rows,
        "cannot be missing under `na.fail`"
      )
    }
  }
  if (!any(used)) {
    refuse(
      if (length(missing) > 0) {
        "No rows are left: each has a missing value in {.field {unique(names(missing))}}."
      } else {
        "No rows are left: all {.arg weights} are 0."
      }
    )
  }
}

note_dropped <- function(count, missing) {
  if (count > 0) {
    note("Dropped {count} row{?s} with missing values in {.field {unique(names(missing))}}.")
  }
}
