# Lines up the observations, which frequencies repeat, with the input rows and the table.

# For each unit, its row of the table: a group is known by its first row.
unit_rows <- function(table) {
  if (is.null(table$group)) table$index else match(seq_along(table$ids), table$group)
}

# The input rows, or the groups, that count: each as often as it was observed.
observation_rows <- function(fit) {
  table <- fit$table
  if (!is.null(table$group)) {
    return(which(rowsum(table$frequency, table$group) > 0))
  }
  counted_rows(fit)
}

# The input rows that were fitted, each as often as it was observed.
counted_rows <- function(fit) {
  repeated_rows(fit$table$index, fit$arguments$cells$weights %||% fit$arguments$weights)
}

# For each observation, its row of the table.
observation_index <- function(fit) unit_rows(fit$table)[observation_rows(fit)]

# The places where `index` is not missing, each as often as its weight says.
repeated_rows <- function(index, weights) {
  rows <- if (anyNA(index)) which(!is.na(index)) else seq_along(index)
  if (is.null(weights)) {
    return(rows)
  }
  check_cells(
    8 * sum(weights[rows]),
    "The pointwise results",
    "The weights add up to too many observations for this: fit a sample of them."
  )
  rep(rows, weights[rows])
}

# The observed responses of a table's input rows, as the replicates would code them.
observed <- function(fit, table) {
  y <- table$y
  for (j in which(lengths(fit$recipe$answers) > 0)) {
    y[, j] <- answer_scores(fit$recipe$answers[[j]])[y[, j] + 1]
  }
  y[table$index, , drop = FALSE]
}

# How often each row of the table is among the input rows `held_out`.
held_out_counts <- function(table, held_out) {
  tabulate(table$index[held_out], length(table$frequency))
}
