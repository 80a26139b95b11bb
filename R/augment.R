#' Add predictions and classes to the rows
#'
#' @param x A fit.
#' @param data The data frame that was fitted, to keep its other columns; or `NULL` for the columns
#'   that the fit used. For LDA, it may be the matrix of counts.
#' @param newdata A data frame of other rows or, for LDA, a matrix of counts; or `NULL`.
#' @param ... Must be empty.
#' @return The rows as a data frame, dropped ones included, with [fitted()] as `.fitted`,
#'   `.resid` where the response is there, and `.class` and the [membership()] probabilities. A
#'   group's responses give neither without its id.
#'   Several responses each get their own, as `.fitted_<response>`. For LDA, each
#'   purchase gets its likeliest `.topic`, and a matrix becomes a row of `document`, `term` and
#'   `count` for each cell that is not zero.
#' @examples
#' head(augment(fit_mixture(n_buy ~ 1, sweets), sweets))
#' @export
augment.mazeru_mixture <- function(x, data = NULL, newdata = NULL, ...) {
  check_no_dots(...)
  check_one_source(data, newdata)
  rows <- augmented_rows(check_fit(x), data, newdata)
  fitted <- fitted_medians(x, newdata, NULL, na_action = "exclude")
  suffixes <- if (length(fitted) > 1) paste0("_", colnames(x$table$y)) else ""
  rows[paste0(".fitted", suffixes)] <- fitted
  has <- function(columns) is.null(newdata) || has_columns(as_newdata(newdata, x), columns, x)
  if (has(x$recipe$responses)) {
    if (!has(list(x$recipe$group))) {
      return(rows)
    }
    table <- table_for(x, newdata, na_action = "exclude")
    rows[paste0(".resid", suffixes)] <- Map(`-`, matrix_columns(observed(x, table)), fitted)
  }
  classes <- if (is.null(newdata)) {
    row_classes(x, table, draws_for_tables(x, table))
  } else {
    units <- score_units(x, newdata, NULL, NULL)
    take_rows(units$classes, units$index)
  }
  classes <- named_classes(x, classes)
  rows[paste0(".", names(classes))] <- classes
  rows
}

check_one_source <- function(data, newdata) {
  if (!is.null(data) && !is.null(newdata)) {
    refuse("Give {.arg data} or {.arg newdata}, not both.")
  }
}

# The rows that `augment()` adds to.
augmented_rows <- function(fit, data, newdata) {
  if (!is.null(newdata)) {
    return(as.data.frame(check_data(newdata, "newdata")))
  }
  rows <- as.data.frame(check_data(data %||% fit$arguments$data))
  subset <- fit$arguments$row_numbers
  if (!is.null(data) && !is.null(subset) && nrow(rows) >= max(subset)) {
    rows <- rows[subset, , drop = FALSE]
  }
  if (nrow(rows) != length(fit$table$index)) {
    refuse(c(
      "{.arg data} must be the {length(fit$table$index)} rows that were fitted, not {nrow(rows)}.",
      i = "{.fn augment} takes other rows as {.arg newdata}."
    ))
  }
  rows
}
