#' Draw the plate diagram of a fit
#'
#' Circles are random variables, and shaded ones are observed. Arrows point from a variable to those
#' whose distribution depends on it. A plate repeats what is inside it.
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

# `into` names the node that this one's arrow points to; `plates` those that it lies in.
node <- function(name, x, y, into = NA, plates = character(), kind = "parameter", label = name) {
  data.frame(name, x, y, into, plates = I(list(plates)), kind, label)
}

lda_graph <- function(fit) {
  list(
    nodes = rbind(
      node("alpha", 0, 0, "theta", kind = "fixed"),
      node("theta", 1.6, 0, "z", "customers"),
      node("z", 3.2, 0, "y", c("customers", "purchases"), "hidden"),
      node("y", 4.7, 0, NA, c("customers", "purchases"), "observed", fit$names[["item"]]),
      node("phi", 6.9, 0, "y", "topics"),
      node("beta", 8.5, 0, "phi", kind = "fixed")
    ),
    plates = c(
      purchases = "purchases",
      customers = counted(length(fit$customers), "customer"),
      topics = counted(fit$arguments$k, "topic")
    )
  )
}

mixture_graph <- function(fit) {
  spec <- fit$spec
  grouped <- !is.null(fit$table$group)
  unit <- if (grouped) "groups" else "rows"
  row <- union(unit, "rows")
  covariates <- function(parts, name, x, y, into, plates) {
    variables <- lapply(fit$recipe$parts[intersect(parts, names(fit$recipe$parts))], looked_up)
    used <- intersect(unlist(lapply(variables, `[[`, "values")), names(fit$arguments$data))
    if (length(used) > 0) node(name, x, y, into, plates, "observed", short_list(used))
  }
  family <- families[[fit$arguments$family]]
  parameters <- c(
    if (is_plain(fit$table$mean)) family$location else "b",
    family$dispersion,
    if (spec$components$kind == "multinormal") "rho"
  )
  shared <- isTRUE(spec$components$shared) & parameters != "mu"
  heights <- (mean(seq_along(parameters)) - seq_along(parameters)) * 1.5
  nodes <- rbind(
    node("y", 4.2, 0, NA, row, "observed", short_list(colnames(fit$table$y))),
    covariates("mean", "x", 4.2, 1.4, "y", row),
    do.call(
      rbind,
      Map(
        function(name, y, shared) {
          node(
            name,
            6.6,
            y - 0.4 * shared,
            "y",
            if (spec$k > 1 && !shared) "components" else character()
          )
        },
        parameters,
        heights,
        shared
      )
    ),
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

share_nodes <- function(spec, unit, covariates) {
  own <- spec$shares$kind == "individual"
  rbind(
    node("z", 2.4, 0, "y", unit, "hidden"),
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
    do.call(rbind, Map(node, labels, places, if (own) -2.8 else -3.5, "s", list(plates[own])))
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

draw_graph <- function(graph, radius = 0.5) {
  nodes <- graph$nodes
  angle <- seq(0, 2 * pi, length.out = 60)
  round <- nodes[rep(which(nodes$kind != "fixed"), each = length(angle)), ]
  circles <- data.frame(
    name = round$name,
    kind = round$kind,
    x = round$x + radius * cos(angle),
    y = round$y + radius * sin(angle)
  )
  from <- nodes[!is.na(nodes$into), ]
  to <- nodes[match(from$into, nodes$name), ]
  inset <- radius / sqrt((to$x - from$x)^2 + (to$y - from$y)^2)
  arrows <- data.frame(
    x = from$x + inset * (to$x - from$x),
    xend = to$x - inset * (to$x - from$x),
    y = from$y + inset * (to$y - from$y),
    yend = to$y - inset * (to$y - from$y)
  )
  plates <- do.call(
    rbind,
    lapply(intersect(names(graph$plates), unlist(nodes$plates)), function(plate) {
      inside <- nodes[vapply(nodes$plates, function(plates) plate %in% plates, TRUE), ]
      # A plate that holds another stands further out.
      depth <- max(vapply(inside$plates, function(plates) length(plates) - match(plate, plates), 0))
      margin <- radius + 0.2 + 0.15 * depth
      data.frame(
        label = graph$plates[[plate]],
        xmin = min(inside$x) - margin - 0.1,
        xmax = max(inside$x) + margin + 0.1,
        ymin = min(inside$y) - margin,
        ymax = max(inside$y) + margin + 0.15 + 0.25 * depth
      )
    })
  )
  longest <- vapply(
    strsplit(nodes$label, "\n"),
    function(lines) max(nchar(lines, "width"), 3 * length(lines)),
    0
  )
  family <- ggplot2::theme_get()$text$family
  ggplot2::ggplot(mapping = ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_rect(
      ggplot2::aes(xmin = .data$xmin, xmax = .data$xmax, ymin = .data$ymin, ymax = .data$ymax),
      plates,
      inherit.aes = FALSE,
      fill = NA,
      colour = "grey50"
    ) +
    ggplot2::geom_text(
      ggplot2::aes(.data$xmax - 0.05, .data$ymax - 0.06, label = .data$label),
      plates,
      hjust = 1,
      vjust = 1,
      size = 2.6,
      colour = "grey30",
      family = family
    ) +
    ggplot2::geom_polygon(
      ggplot2::aes(group = .data$name, fill = .data$kind),
      circles,
      colour = "black",
      show.legend = FALSE
    ) +
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$xend, yend = .data$yend),
      arrows,
      arrow = ggplot2::arrow(20, ggplot2::unit(2.5, "mm"), type = "closed")
    ) +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$label),
      nodes,
      size = pmax(2, pmin(3.6, 21 / longest)),
      lineheight = 0.9,
      family = family
    ) +
    ggplot2::scale_fill_manual(
      values = c(parameter = "white", hidden = "white", observed = "grey82")
    ) +
    ggplot2::coord_equal(clip = "off") +
    ggplot2::theme_void() +
    ggplot2::theme(plot.margin = ggplot2::margin(5, 10, 5, 10))
}
