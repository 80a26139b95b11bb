# Names the numbers that the core reports. The result has an entry per variable, in the order that
# users see, and holds its column in the core's table.

variable_columns <- function(spec, table) {
  k <- spec$k
  component <- component_layout(spec, table)
  own <- sum(!component$shared)
  index <- function(base, ...) {
    inside <- sub("^,|,$", "", paste(..., sep = ","))
    paste0(base, ifelse(inside == "", "", paste0("[", inside, "]")))
  }
  entry <- rep(seq_along(component$base), each = k)
  class <- rep_len(seq_len(k), length(entry))
  columns <- entry + own * ifelse(component$shared[entry], k - 1, class - 1)
  names(columns) <- index(component$base[entry], if (k > 1) class else "", component$index[entry])
  columns <- columns[order(match(component$base[entry], component$base))]
  end <- k * own + sum(component$shared)

  if (spec$shares$kind == "softmax") {
    covariates <- paste0("b_mixing_", colnames(table$mixing$x))
    column <- rep(seq_along(covariates), each = k - 1)
    columns <- c(
      columns,
      stats::setNames(end + column + length(covariates) * (2:k - 1), index(covariates[column], 2:k))
    )
    end <- end + k * length(covariates)
  } else if (spec$shares$kind == "dirichlet" && k > 1) {
    columns <- c(columns, stats::setNames(end + seq_len(k), index("weight", seq_len(k))))
    end <- end + k
  }
  gates <- Map(
    coefficient_names,
    table$gates,
    names(table$gates),
    sprintf("b_%s", names(table$gates))
  )
  rest <- c(unlist(gates, use.names = FALSE), "lprior", "lp__")
  columns <- c(columns, stats::setNames(end + seq_along(rest), rest))
  twice <- unique(names(columns)[duplicated(names(columns))])
  if (length(twice) > 0) {
    refuse("Two coefficients would both be called {.field {twice}}: rename a column.")
  }
  columns
}

coefficient_names <- function(part, name, prefix) {
  if (is_plain(part)) name else sprintf("%s_%s", prefix, colnames(part$x))
}

# One component's parameters in the core's order: their names, and their indices after the first.
component_layout <- function(spec, table) {
  components <- spec$components
  j <- seq_along(components$responses)
  if (components$kind == "categorical") {
    sizes <- vapply(components$responses, function(item) length(item$alpha), 0L)
    base <- rep("prob", sum(sizes))
    index <- paste(rep(j, sizes), sequence(sizes), sep = ",")
  } else if (components$kind == "multinormal") {
    base <- rep(c("mu", "sigma", "rho"), c(length(j), length(j), choose(length(j), 2)))
    index <- c(j, j, paste(sequence(j - 1), rep(j, j - 1), sep = ","))
  } else {
    family <- families[[components$kind]]
    each <- c(coefficient_names(table$mean, family$location, "b"), family$dispersion)
    base <- rep(each, length(j))
    index <- if (length(j) > 1) rep(j, each = length(each)) else character(length(base))
  }
  list(base = base, index = index, shared = isTRUE(components$shared) & base != "mu")
}

# Chosen draws of the reported parameters, in the core's order.
core_parameters <- function(fit, draw_ids) {
  columns <- utils::head(fit$columns, -2)
  count <- draw_count(fit)
  parameters <- matrix(0, length(draw_ids), fit$columns[["lprior"]] - 1)
  parameters[, columns] <- matrix(fit$draws, count)[draw_ids, seq_along(columns)]
  parameters
}
