# The nodes and plates of a mixture's diagram.

#' @export
model_graph.mazeru_mixture <- function(fit) {
  plates <- mixture_plates(fit)
  row <- intersect(c("rows", "groups"), plates$name)
  unit <- if (is.null(fit$recipe$group)) row else "groups"
  parameters <- graph_parameters(fit)
  # Each of several responses has its zero part among its own parameters.
  gates <- if (ncol(fit$table$y) == 1) fit$recipe$gates
  covariates <- function(parts, name, symbol, into, plates) {
    used <- columns_used(fit$recipe$parts[intersect(parts, names(fit$recipe$parts))], fit)
    if (length(used) > 0) graph_node(name, symbol, into, plates, "observed", short_list(used))
  }
  parameter_nodes <- function(own, into) {
    stack_frames(which(own), function(i) parameter_node(parameters[i, ], into))
  }
  seen <- if (fit$spec$known > 0) "partial" else "hidden"
  shares <- if (fit$spec$k > 1) {
    rbind(
      graph_node("z", "z", "y", unit, seen, phrase("class")),
      covariates("mixing", "x_mixing", "u", "z", unit),
      parameter_nodes(parameters$of == "weight", "z"),
      if (fit$spec$shares$kind == "individual") graph_node("weight", "w", "z", unit)
    )
  }
  zeros <- if (length(gates) > 0) {
    plates_of_s <- if (fit$recipe$per_group) unit else row
    rbind(
      switch_node(fit$arguments$zeros, plates_of_s),
      covariates(gates, paste0("x_", gates[1]), "v", "s", plates_of_s),
      parameter_nodes(parameters$of %in% gates, "s"),
      if (!is.null(fit$spec$zeros$individual)) graph_node("zi", quote(psi), "s", plates_of_s)
    )
  }
  nodes <- rbind(
    graph_node("y", "y", NA, row, "observed", short_list(colnames(fit$table$y))),
    covariates(setdiff(names(fit$recipe$parts), c("mixing", gates)), "x", "x", "y", row),
    zeros,
    shares,
    parameter_nodes(!parameters$of %in% c("weight", gates), "y")
  )
  list(nodes = nodes, plates = plates)
}

mixture_plates <- function(fit) {
  group <- fit$recipe$group
  rows <- if (is.null(group)) stats::nobs(fit) else "n"
  rbind(
    graph_plate("rows", "i", rows, phrase("row"), 1),
    if (!is.null(group)) graph_plate("groups", "j", length(fit$table$ids), deparse1(group), 2),
    graph_plate("components", "k", fit$spec$k, phrase("component"))
  )
}

switch_node <- function(zeros, plates) {
  label <- switch(
    zeros,
    inflated = phrase("structural zero or not"),
    hurdle = phrase("zero or not"),
    zero_one = phrase("0, 1 or between")
  )
  graph_node("s", "s", "y", plates, if (zeros == "inflated") "hidden" else "observed", label)
}

# A row for each kind of parameter in the core's layout, those of single components first:
#   name, stem: as the diagram and the fit call it
#   own: whether each component has its own
#   of: the parameter that it is, or is a coefficient of
graph_parameters <- function(fit) {
  layout <- checked(core_layout(fit$spec, limits$parameters))
  own <- !is.na(layout$component) & layout$stem != "weight"
  kinds <- unique(data.frame(stem = layout$stem, own))
  kinds <- kinds[order(!kinds$own), ]
  shared <- !kinds$own & (duplicated(kinds$stem) | kinds$stem == "b" & fit$spec$k > 1)
  kinds$name <- paste0(kinds$stem, ifelse(shared, "_shared", ""))
  kinds$of <- sub("^mixing$", "weight", sub("^b_", "", kinds$stem))
  kinds
}

parameter_node <- function(parameter, into) {
  stem <- parameter$stem
  predicts <- startsWith(stem, "b_")
  graph_node(
    parameter$name,
    parameter_symbol(if (predicts) "b" else stem),
    into,
    "components"[parameter$own],
    label = if (parameter$name == stem) stem else phrase("%s (shared)", stem),
    right = into == "y",
    of = if (predicts) parameter$of else NA
  )
}

# A parameter that is not listed goes by its name, which plotmath knows if it is a Greek letter.
parameter_symbol <- function(name) {
  letters <- c(
    b = "beta",
    weight = "w",
    prob = "p",
    shape = "kappa",
    zi = "psi",
    hu = "h",
    zoi = "psi",
    coi = "gamma"
  )
  as.name(if (name %in% names(letters)) letters[[name]] else name)
}

short_list <- function(names) {
  toString(if (length(names) > 4) c(names[1:3], "...") else names)
}
