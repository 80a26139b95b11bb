# Asks the core for a quantity over draws and rows. All verbs that read the data go through here.

# For each unit, its row of the table: a group is known by its first row.
unit_rows <- function(table) {
  if (is.null(table$group)) table$index else match(seq_along(table$ids), table$group)
}

# How a prediction treats the hidden class.
classes_for <- function(fit, newdata, conditional = FALSE) {
  individual <- fit$spec$shares$kind == "individual" || !is.null(fit$spec$zeros$individual)
  if (check_flag(conditional)) {
    "conditional"
  } else if (individual && is.null(newdata)) {
    "individual"
  } else {
    "fresh"
  }
}

# The table for predicting rows. A lone row's class is told by its response, a group's by its
# history.
prediction_table <- function(fit, newdata, classes) {
  grouped <- !is.null(fit$table$group)
  table <- table_for(fit, newdata, response = classes != "fresh" && !grouped)
  if (classes != "fresh" && grouped) with_history(table, fit) else table
}

core_request <- function(fit, quantity, draw_ids, classes, seed = NULL, ...) {
  list(
    quantity = quantity,
    classes = classes,
    draws = core_parameters(fit, draw_ids),
    seed = seed %||% if (quantity == "replicate") random_seed() else 0,
    ...
  )
}

# A draws by rows by columns array.
draws_of <- function(
  fit,
  table,
  quantity,
  draw_ids,
  classes = "fresh",
  rows = table$index,
  columns = ncol(table$y),
  ...
) {
  size <- c(length(draw_ids), length(rows), columns)
  check_result_size(size)
  request <- core_request(
    fit,
    quantity,
    draw_ids,
    classes,
    rows = as.integer(rows),
    cells = prod(size),
    ...
  )
  values <- supervised(
    core_draws,
    fit$spec,
    table,
    request,
    label = "Evaluating draws",
    cores = fit_cores(fit)
  )
  dim(values) <- if (columns == 1) size[1:2] else size
  values
}

# A few numbers for each of `rows`, as a list of vectors.
reduce_draws <- function(
  fit,
  table,
  quantity,
  reduction,
  draw_ids,
  classes = "fresh",
  rows = table$index,
  ...
) {
  request <- core_request(fit, quantity, draw_ids, classes, reduction = reduction, ...)
  result <- supervised(
    core_reduce,
    fit$spec,
    table,
    request,
    label = "Evaluating draws",
    cores = fit_cores(fit)
  )
  values <- matrix(result$values, ncol = length(result$rows))
  place <- match(seq_along(table$frequency), result$rows)
  lapply(seq_len(nrow(values)), function(i) values[i, place][rows])
}

fit_cores <- function(fit) fit$arguments$cores %||% fit$arguments$parallel_chains

# The number of the response that `resp` names.
response_number <- function(fit, resp) {
  names <- colnames(fit$table$y)
  if (is.numeric(resp)) {
    check_whole(resp, max = length(names))
  } else {
    match(check_choice(resp, names), names)
  }
}

# Names the third dimension of an array over several responses, or picks one.
pick_response <- function(values, fit, resp) {
  j <- if (!is.null(resp)) response_number(fit, resp)
  if (is.matrix(values)) {
    return(values)
  }
  if (is.null(j)) {
    dimnames(values) <- list(NULL, NULL, colnames(fit$table$y))
    return(values)
  }
  matrix(values[, , j], nrow(values))
}

# The observed responses of a table's input rows, as the replicates would code them.
observed <- function(fit, table) {
  y <- table$y
  if (fit$arguments$family == "categorical") {
    for (j in seq_len(ncol(y))) {
      y[, j] <- fit$spec$components$responses[[j]]$scores[y[, j] + 1]
    }
  }
  y[table$index, , drop = FALSE]
}
