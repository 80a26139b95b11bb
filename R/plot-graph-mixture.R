# The nodes and plates of a mixture's diagram.

#' @export
model_graph.mazeru_mixture <- function(fit) {
  plates <- mixture_plates(fit)
  row <- intersect(c("rows", "groups"), plates$name)
  unit <- if (is.null(fit$recipe$group)) row else "groups"
  parameters <- graph_parameters(fit)
  # Each of several responses has its zero part among its own parameters.
  gates <- if (ncol(fit$table$y) == 1) fit$recipe$gates
  nodes <- rbind(
    graph_node("y", "y", NA, row, "observed", short_list(colnames(fit$table$y))),
    covariate_node(fit, setdiff(names(fit$recipe$parts), c("mixing", gates)), "x", "x", "y", row),
    if (length(gates) > 0) zero_nodes(fit, parameters, if (fit$recipe$per_group) unit else row),
    if (fit$spec$k > 1) class_nodes(fit, parameters, unit),
    parameter_nodes(parameters[!parameters$of %in% c("weight", gates), ], "y"),
    effect_nodes(fit, "y")
  )
  list(nodes = nodes, plates = plates)
}

mixture_plates <- function(fit) {
  group <- fit$recipe$group
  factor <- nesting_factor(fit)
  groups <- if (!is.null(group)) {
    graph_plate("groups", "j", length(fit$table$ids), deparse1(group), 2)
  } else if (!is.na(factor)) {
    graph_plate("groups", "j", level_counts(fit)[[factor]], factor, 2)
  }
  row <- if (is_choice(fit)) deparse1(fit$recipe$set) else phrase("row")
  rbind(
    graph_plate("rows", "i", if (is.null(groups)) stats::nobs(fit) else "n", row, 1),
    groups,
    factor_plates(fit),
    graph_plate("components", "k", fit$spec$k, phrase("component"))
  )
}

covariate_node <- function(fit, parts, name, symbol, into, plates) {
  slopes <- lapply(Filter(function(term) term$part %in% parts, fit$recipe$grouped), `[[`, "rhs")
  used <- columns_used(c(fit$recipe$parts[intersect(parts, names(fit$recipe$parts))], slopes), fit)
  if (length(used) > 0) graph_node(name, symbol, into, plates, "observed", short_list(used))
}

class_nodes <- function(fit, parameters, plates) {
  kind <- if (fit$spec$known > 0) "partial" else "hidden"
  class <- graph_node("z", "z", "y", plates, kind, phrase("class"))
  if (any(term_scopes(fit) == "unit")) {
    class$also <- effect_nodes(fit, "y")$name[1]
  }
  rbind(
    class,
    covariate_node(fit, "mixing", "x_mixing", "u", "z", plates),
    parameter_nodes(parameters[parameters$of == "weight", ], "z"),
    if (fit$spec$shares$kind == "individual") graph_node("weight", "w", "z", plates),
    effect_nodes(fit, "z")
  )
}

zero_nodes <- function(fit, parameters, plates) {
  gates <- fit$recipe$gates
  rbind(
    switch_node(fit$arguments$zeros, plates),
    covariate_node(fit, gates, paste0("x_", gates[1]), "v", "s", plates),
    parameter_nodes(parameters[parameters$of %in% gates, ], "s"),
    if (!is.null(fit$spec$zeros$individual)) graph_node("zi", quote(psi), "s", plates),
    effect_nodes(fit, "s")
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
  kinds <- unique(data.frame(stem = layout$stem, own)[layout$part != "grouped", ])
  kinds <- kinds[order(!kinds$own), ]
  shared <- !kinds$own & (duplicated(kinds$stem) | kinds$stem == "b" & fit$spec$k > 1)
  kinds$name <- paste0(kinds$stem, ifelse(shared, "_shared", ""))
  kinds$of <- sub("^mixing$", "weight", sub("^b_", "", kinds$stem))
  kinds
}

parameter_nodes <- function(parameters, into) {
  stack_frames(seq_len(nrow(parameters)), function(i) parameter_node(parameters[i, ], into))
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
