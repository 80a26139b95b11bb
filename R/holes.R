# Fills a missing cell among several responses from the rest of its row.

# What it takes to predict the missing cells of `newdata`, or NULL if there are none:
#   table, target: for evaluating them
#   missing: for each input row and response, whether it is such a cell
holes_in <- function(fit, newdata, target, ...) {
  of_observations <- target$quantity %in% c("mean", "replicate", "zero", "probabilities")
  if (ncol(fit$table$y) == 1 || !of_observations) {
    return(NULL)
  }
  if (!is.null(newdata)) {
    newdata <- as_newdata(newdata, fit)
    names <- columns_used(fit$recipe$responses, fit)
    if (!any(names %in% names(newdata))) {
      return(NULL)
    }
    newdata[setdiff(names, names(newdata))] <- NA
    if (!anyNA(newdata[names])) {
      return(NULL)
    }
  }
  table <- table_for(fit, newdata, ...)
  missing <- is.na(table$y)[table$index, , drop = FALSE] & !is.na(table$index)
  if (!any(missing)) {
    return(NULL)
  }
  if (is.null(table$group)) {
    rows <- which(rowSums(is.na(table$y)) > 0)
    table <- c(list(index = match(table$index, rows)), table_rows(table, rows))
  }
  if (!is.null(target$history)) {
    table <- after_history(table, target$history, fit$recipe)
  }
  classes <- if (is.numeric(target$classes)) target$classes else "conditional"
  target[c("classes", "fill")] <- list(classes, TRUE)
  list(table = table, target = target, missing = missing)
}

# `reduce_draws()` for a target, on `newdata`. The values are those of one response after another,
# or all of the one `response`. Without `draw_ids`, it takes those that it can afford.
reduce_target <- function(fit, newdata, target, ..., draw_ids, response = NULL, na_action = NULL) {
  na_action <- na_action %||% fit$arguments$na_action
  table <- target_table(fit, newdata, target, na_action = na_action)
  if (is.null(newdata) && (is.numeric(target$classes) || target$classes == "fresh")) {
    table <- without_repeated_designs(table)
  }
  holes <- holes_in(fit, newdata, target, na_action = na_action)
  draw_ids <- draw_ids %||% draws_for_tables(fit, table, holes$table)
  reduce <- function(table, target) {
    evaluate_target(reduce_draws, fit, table, target, ..., draw_ids = draw_ids, response = response)
  }
  values <- reduce(table, target)
  if (is.null(holes)) {
    return(values)
  }
  of_response <- response %||% sort(rep_len(seq_len(ncol(holes$missing)), length(values)))
  fill <- function(values, filled, j) ifelse(unname(holes$missing[, j]), filled, values)
  Map(fill, values, reduce(holes$table, holes$target), of_response)
}

# `draws_of()` for a target, on `newdata`.
draws_of_target <- function(fit, newdata, target, draw_ids) {
  draw <- function(table, target) evaluate_target(draws_of, fit, table, target, draw_ids = draw_ids)
  draws <- draw(target_table(fit, newdata, target), target)
  holes <- holes_in(fit, newdata, target)
  if (!is.null(holes)) {
    cells <- rep(holes$missing, each = length(draw_ids))
    draws[cells] <- draw(holes$table, holes$target)[cells]
  }
  draws
}
