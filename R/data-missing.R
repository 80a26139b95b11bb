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

# For each variable that has any, which distinct rows are missing.
missing_values <- function(distinct, recipe) {
  responses <- distinct$responses
  if (recipe$family == "categorical" && length(responses) > 0) {
    # Some answers may be missing; a row with none has nothing to say.
    silent <- Reduce(`&`, lapply(responses, is.na))
    responses <- list("every answer" = ifelse(silent, NA, 0))
  }
  variables <- c(responses, distinct$covariates, list(weights = distinct$frequency))
  lapply(Filter(anyNA, variables), function(x) !stats::complete.cases(x))
}

# Which of `rows` rows are in none of the masks in `missing`.
is_complete <- function(missing, rows) !Reduce(`|`, missing, logical(rows))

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
        "No rows are left: each has a missing value in {.field {names(missing)}}."
      } else {
        "No rows are left: all {.arg weights} are 0."
      }
    )
  }
}

note_dropped <- function(count, missing) {
  if (count > 0) {
    note("Dropped {count} row{?s} with missing values in {.field {names(missing)}}.")
  }
}
