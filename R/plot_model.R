#' Draw the plate diagram of a fit
#'
#' Circles are random variables, and shaded ones are observed. Arrows point from a variable to those
#' whose distribution depends on it. A plate repeats what is inside it. A class that is
#' `known` for some units is shaded lightly.
#'
#' @param object A fit.
#' @param hidden `TRUE` to show the hidden class `z` and any structural-zero switch `s`; `FALSE` for
#'   the model as it is sampled, with them summed out.
#' @return A ggplot.
#' @examples
#' fit <- fit_zip(n_buy ~ 1, sweets, k = 2)
#' plot_model(fit)
#' plot_model(fit, hidden = FALSE)
#' @export
plot_model <- function(object, hidden = TRUE) {
  graph <- if (inherits(check_fit(object), "mazeru_lda")) {
    lda_graph(object)
  } else {
    mixture_graph(object)
  }
  draw_graph(if (check_flag(hidden)) graph else sum_out(graph))
}

mixture_graph <- function(fit) {
  spec <- current_format(fit)$spec
  grouped <- !is.null(fit$table$group)
  unit <- if (grouped) "groups" else "rows"
  row <- union(unit, "rows")
  covariates <- function(parts, name, x, y, into, plates) {
    used <- columns_used(fit$recipe$parts[parts], fit)
    if (length(used) > 0) node(name, x, y, into, plates, "observed", short_list(used))
  }
  own <- graph_parameters(fit)
  heights <- (mean(seq_along(own)) - seq_along(own)) * 1.5 - 0.4 * (any(own) & !own)
  repeated <- lapply(own, function(own) "components"[own])
  nodes <- rbind(
    node("y", 4.2, 0, NA, row, "observed", short_list(colnames(fit$table$y))),
    covariates(c("mean", "dispersion"), "x", 4.2, 1.4, "y", row),
    stack_frames(names(own), node, 6.6, heights, "y", repeated),
    if (spec$k > 1) share_nodes(spec, unit, covariates("mixing", "w", 2.4, 1.4, "z", unit)),
    zero_nodes(fit, if (fit$recipe$per_group) unit else row, covariates)
  )
  plates <- c(
    rows = counted(stats::nobs(fit), "row"),
    groups = counted(length(fit$table$ids), "group"),
    components = counted(spec$k, "component")
  )
  if (grouped) {
    plates[["rows"]] <- "its rows"
  }
  list(nodes = nodes, plates = plates)
}

# The components' parameters, with those in common last: whether each component has its own.
graph_parameters <- function(fit) {
  mean <- fit$table$mean
  own <- unlist(lapply(seq_len(ncol(fit$table$y)), function(j) {
    own <- own_parameters(fit, j)
    family <- family_of(fit, j)
    if (has_covariates(fit$table$dispersion) && !is.null(family$dispersion)) {
      names(own)[2] <- paste0("b_", family$dispersion)
    }
    if (is_plain(mean) || family$support == "category") {
      return(own)
    }
    shared <- mean$shared %||% 0
    c(if (ncol(mean$x) > shared) c(b = own[[1]]), own[-1], if (shared > 0) c("shared\nb" = FALSE))
  }))
  own <- own[!duplicated(names(own))]
  own[order(!own)]
}

share_nodes <- function(spec, unit, covariates) {
  own <- spec$shares$kind == "individual"
  rbind(
    node("z", 2.4, 0, "y", unit, if (spec$known > 0) "partial" else "hidden"),
    covariates,
    node(
      if (spec$shares$kind == "softmax") "b_mixing" else "weight",
      if (own) 0.9 else 0.2,
      0,
      "z",
      unit[own]
    )
  )
}

zero_nodes <- function(fit, plates, covariates) {
  gates <- fit$recipe$gates
  if (length(gates) == 0) {
    return(NULL)
  }
  own <- !is.null(fit$spec$zeros$individual)
  x <- if (fit$recipe$per_group) 2.4 else 4.2
  labels <- ifelse(own | vapply(fit$table$gates, is_plain, TRUE), gates, paste0("b_", gates))
  places <- x + 1.3 * (seq_along(gates) - mean(seq_along(gates)))
  rbind(
    node("s", x, -1.4, "y", plates, "hidden"),
    covariates(gates, "v", x - 1.4, -1.4, "s", plates),
    stack_frames(labels, node, places, if (own) -2.8 else -3.5, "s", list(plates[own]))
  )
}

short_list <- function(names) {
  paste(
    c(utils::head(names, if (length(names) > 3) 2 else 3), if (length(names) > 3) "..."),
    collapse = "\n"
  )
}

# Removes the hidden nodes, and leads their parents' arrows to their children.
sum_out <- function(graph) {
  nodes <- graph$nodes
  hidden <- nodes[nodes$kind == "hidden", ]
  through <- match(nodes$into, hidden$name)
  nodes$into[!is.na(through)] <- hidden$into[stats::na.omit(through)]
  graph$nodes <- nodes[nodes$kind != "hidden", ]
  graph
}
