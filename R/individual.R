# Draws of `weight[i,k]` and `zi[i]`, which exist only when they are asked for.

individual_draws <- function(fit, variable) {
  rows <- if (length(individual_variables(fit)) > 0) unit_rows(table_for(fit, NULL))
  k <- fit$spec$k
  wanted <- unique(do.call(rbind, lapply(variable, individual_cells, fit, length(rows))))
  unit <- wanted[, "unit"]
  column <- wanted[, "column"]
  units <- unique(unit)
  check_cells(
    length(units) * (k + 1) * draw_count(fit),
    "These draws",
    "Ask for single rows by their index."
  )
  # A stream per unit makes its draws the same in every call.
  draws <- draws_of(
    fit,
    fit$table,
    "membership",
    choose_draws(fit),
    "conditional",
    rows = rows[units],
    columns = k + 1,
    streams = as.integer(units),
    seed = fit$sampling$seed
  )
  places <- match(unit, units) + length(units) * (column - 1)
  draws <- matrix(draws, nrow(draws))[, places, drop = FALSE]
  colnames(draws) <- unname(ifelse(
    column > k,
    sprintf("zi[%d]", unit),
    sprintf("weight[%d,%d]", unit, column)
  ))
  draws
}

# Which of `weight` and `zi` each unit has for itself.
individual_variables <- function(fit) {
  c(
    if (identical(fit$spec$shares$kind, "individual")) "weight",
    if (!is.null(fit$spec$zeros$individual)) "zi"
  )
}

# The units and the columns that `name` stands for. `zi` is the column after the k weights.
individual_cells <- function(name, fit, unit_count) {
  k <- fit$spec$k
  parts <- regmatches(name, regexec("^(weight|zi)(\\[([0-9]+)(, ?([0-9]+))?\\])?$", name))[[1]]
  is_weight <- identical(parts[2], "weight")
  bare <- identical(parts[3], "")
  units <- if (bare) seq_len(unit_count) else as.numeric(parts[4])
  columns <- if (!is_weight) {
    k + 1
  } else if (bare) {
    seq_len(k)
  } else {
    as.numeric(parts[6])
  }
  known <- parts[2] %in%
    individual_variables(fit) &&
    all(units %in% seq_len(unit_count)) &&
    if (is_weight) all(columns %in% seq_len(k)) else parts[6] == ""
  if (!known) {
    bases <- unique(c(sub("\\[[0-9,]*\\]$", "", fit$summary$variable), individual_variables(fit)))
    bases <- union(bases, vapply(effect_labels(fit), `[[`, "", "stem"))
    refuse(c("The fit has no variable {.val {name}}.", i = "It has {.field {bases}}."))
  }
  cbind(unit = units, column = rep(columns, each = length(units)))
}
