# Asks the core for a quantity over draws and rows. All verbs that read the data go through here.

# How a prediction treats the hidden class. The core also takes the number of one component.
classes_for <- function(fit, newdata, conditional = FALSE) {
  if (check_flag(conditional) || has_own_effects(fit)) {
    "conditional"
  } else if (is.null(newdata) && length(individual_variables(fit)) > 0) {
    "individual"
  } else {
    "fresh"
  }
}

# The table for predicting rows. A lone row's class is told by its response, a group's by its
# history.
prediction_table <- function(fit, newdata, classes, history = NULL, ...) {
  grouped <- !is.null(fit$recipe$group) || !is.null(history)
  informed <- classes %in% c("conditional", "individual") || !is.null(history)
  table <- table_for(fit, newdata, response = informed && !grouped, ...)
  if (informed && grouped) with_history(table, history %||% fit$table, fit$recipe) else table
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
  fit <- current_format(fit)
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
  given <- with_effects(fit, table, request, draw_ids)
  values <- ask_core(fit, core_draws, fit$spec, given$table, given$request)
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
  fit <- current_format(fit)
  if (is_mostly_history(table) && reduction %in% c("median", "interval")) {
    values <- past_free_intervals(fit, table, quantity, draw_ids, classes, rows, ...)
    return(values[c(TRUE, rep(reduction == "interval", 2))])
  }
  if (reduction != "loo") {
    draw_ids <- affordable_draws(fit, table, draw_ids)
  }
  request <- core_request(fit, quantity, draw_ids, classes, reduction = reduction, ...)
  given <- with_effects(fit, table, request, draw_ids)
  result <- ask_core(fit, core_reduce, fit$spec, given$table, given$request)
  values <- matrix(result$values, ncol = length(result$rows))
  place <- match(seq_along(table$frequency), result$rows)
  lapply(seq_len(nrow(values)), function(i) values[i, place][rows])
}

# The number of the response that `resp` names. Only a lone response needs no name.
response_number <- function(fit, resp) {
  names <- colnames(fit$table$y)
  if (is.null(resp) && length(names) > 1) {
    refuse("Choose one of the responses {.val {names}} with {.arg resp}.")
  }
  resp <- resp %||% 1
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

# A vector for one response, a matrix for several.
by_response <- function(values, fit, resp) {
  if (!is.null(resp)) {
    values <- values[response_number(fit, resp)]
  }
  if (length(values) == 1) {
    values[[1]]
  } else {
    do.call(cbind, stats::setNames(values, colnames(fit$table$y)))
  }
}
