# Draws of `weight[i,k]` and `zi[i]`, which exist only when they are asked for.

individual_draws <- function(fit, variable) {
  has <- c(
    weight = identical(fit$spec$shares$kind, "individual"),
    zi = !is.null(fit$spec$zeros$individual)
  )
  rows <- if (any(has)) unit_rows(table_for(fit, NULL, response = TRUE))
  k <- fit$spec$k
  wanted <- lapply(variable, function(name) {
    parts <- regmatches(name, regexec("^(weight|zi)(\\[([0-9]+)(, ?([0-9]+))?\\])?$", name))[[1]]
    is_weight <- identical(parts[2], "weight")
    units <- if (identical(parts[3], "")) seq_along(rows) else as.numeric(parts[4])
    columns <- if (!is_weight) {
      k + 1
    } else if (identical(parts[3], "")) {
      seq_len(k)
    } else {
      as.numeric(parts[6])
    }
    known <- isTRUE(has[parts[2]]) &&
      all(units %in% seq_along(rows)) &&
      if (is_weight) all(columns %in% seq_len(k)) else parts[6] == ""
    if (!known) {
      bases <- unique(c(sub("\\[[0-9,]*\\]$", "", fit$summary$variable), names(has)[has]))
      refuse(c("The fit has no variable {.val {name}}.", i = "It has {.field {bases}}."))
    }
    cbind(unit = units, column = rep(columns, each = length(units)))
  })
  wanted <- unique(do.call(rbind, wanted))
  units <- unique(wanted[, "unit"])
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
    seq_len(draw_count(fit)),
    "conditional",
    rows = rows[units],
    columns = k + 1,
    streams = as.integer(units),
    seed = fit$sampling$seed
  )
  draws <- matrix(draws, nrow(draws))
  draws <- draws[,
    match(wanted[, "unit"], units) + length(units) * (wanted[, "column"] - 1),
    drop = FALSE
  ]
  colnames(draws) <- unname(ifelse(
    wanted[, "column"] > k,
    sprintf("zi[%d]", wanted[, "unit"]),
    sprintf("weight[%d,%d]", wanted[, "unit"], wanted[, "column"])
  ))
  draws
}
