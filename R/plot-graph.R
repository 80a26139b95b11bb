# Draws a graph of `nodes`, made by `node()`, and named `plates`, whose values are their labels.

draw_graph <- function(graph, radius = 0.5) {
  nodes <- graph$nodes
  circles <- node_outlines(nodes, radius)
  arrows <- node_arrows(nodes, radius)
  plates <- plate_frames(graph, radius)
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
      values = c(parameter = "white", hidden = "white", observed = "grey82", partial = "grey92")
    ) +
    ggplot2::coord_equal(clip = "off") +
    ggplot2::theme_void() +
    ggplot2::theme(plot.margin = ggplot2::margin(5, 10, 5, 10))
}

node_outlines <- function(nodes, radius) {
  angle <- seq(0, 2 * pi, length.out = 60)
  round <- nodes[rep(which(nodes$kind != "fixed"), each = length(angle)), ]
  data.frame(
    name = round$name,
    kind = round$kind,
    x = round$x + radius * cos(angle),
    y = round$y + radius * sin(angle)
  )
}

node_arrows <- function(nodes, radius) {
  from <- nodes[!is.na(nodes$into), ]
  to <- nodes[match(from$into, nodes$name), ]
  inset <- radius / sqrt((to$x - from$x)^2 + (to$y - from$y)^2)
  data.frame(
    x = from$x + inset * (to$x - from$x),
    xend = to$x - inset * (to$x - from$x),
    y = from$y + inset * (to$y - from$y),
    yend = to$y - inset * (to$y - from$y)
  )
}

plate_frames <- function(graph, radius) {
  nodes <- graph$nodes
  stack_frames(intersect(names(graph$plates), unlist(nodes$plates)), function(plate) {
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
}

# `into` names the node that this one's arrow points to; `plates` those that it lies in.
node <- function(name, x, y, into = NA, plates = character(), kind = "parameter", label = name) {
  data.frame(name, x, y, into, plates = I(list(plates)), kind, label)
}
