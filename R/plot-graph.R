# Draws a graph of `nodes` and `plates`, with a key. Every size is in the units of its layout, so
# the picture is the same in a figure of any size.

draw_graph <- function(graph) {
  graph$plates <- graph$plates[graph$plates$name %in% unlist(graph$nodes$plates), ]
  layout <- laid_out(graph)
  nodes <- layout$nodes
  boxes <- layout$boxes
  nodes$shown <- I(node_symbols(nodes, graph$plates))
  across <- range(boxes$xmin, boxes$xmax, nodes$x - node_radius, nodes$x + node_radius)
  down <- range(boxes$ymin, boxes$ymax, nodes$y - node_radius, nodes$y + node_radius)
  texts <- rbind(
    texts_at(nodes$shown, nodes$x, nodes$y, 0.36, 1.55 * node_radius, height = 1.25 * node_radius),
    plate_texts(boxes, graph$plates),
    key_texts(nodes, graph$plates, across[2] + 0.4, down)
  )
  across <- range(across, texts$x + (1 - texts$hjust) * texts$width) + c(-0.05, 0.05)
  down <- range(down, texts$y - 0.2, texts$y + 0.2) + c(-0.05, 0.05)
  shades <- c(parameter = "white", hidden = "white", observed = "grey82", partial = "grey92")
  ggplot2::ggplot(nodes, ggplot2::aes(.data$x, .data$y, group = .data$name)) +
    ggplot2::geom_rect(
      ggplot2::aes(xmin = .data$xmin, xmax = .data$xmax, ymin = .data$ymin, ymax = .data$ymax),
      boxes,
      inherit.aes = FALSE,
      fill = NA,
      colour = "grey55",
      linewidth = 0.4
    ) +
    ggplot2::geom_polygon(
      ggplot2::aes(fill = .data$kind),
      node_outlines(nodes),
      colour = "black",
      linewidth = 0.4
    ) +
    ggplot2::geom_path(data = named_shapes(layout$arrows), linewidth = 0.4) +
    ggplot2::geom_polygon(data = named_shapes(lapply(layout$arrows, arrow_head)), fill = "black") +
    ggplot2::annotation_custom(fitted_texts(texts, across, down)) +
    ggplot2::scale_fill_manual(values = shades, guide = "none") +
    ggplot2::coord_equal(xlim = across, ylim = down, expand = FALSE) +
    ggplot2::theme_void() +
    ggplot2::theme(plot.margin = ggplot2::margin(4, 4, 4, 4))
}

# Each node's symbol, with its plates' indices below, and above it the parameter that it predicts.
node_symbols <- function(nodes, plates) {
  decorated <- function(symbol, own, of) {
    indices <- lapply(plates$symbol[match(own, plates$name)], as_symbol)
    symbol <- as_symbol(symbol)
    if (length(own) > 0) {
      symbol <- call("[", call("{", symbol), Reduce(function(a, b) call("*", a, b), indices))
    }
    if (is.na(of)) symbol else call("^", symbol, call("(", as_symbol(parameter_symbol(of))))
  }
  unname(Map(decorated, nodes$symbol, nodes$plates, nodes$of))
}

# A lone Latin letter is italic, as in a formula.
as_symbol <- function(x) {
  if (!is.call(x) && grepl("^[A-Za-z]$", as.character(x))) call("italic", as.character(x)) else x
}

plate_texts <- function(boxes, plates) {
  plates <- plates[match(boxes$plate, plates$name), ]
  # The count of a plate within another varies with that one's index.
  outer <- plates$symbol[plates$nesting %in% 2]
  range_of <- function(symbol, count) {
    last <- if (is.numeric(count)) format(count, scientific = FALSE) else as_symbol(count)
    if (!is.numeric(count)) {
      last <- call("[", last, as_symbol(outer[[1]]))
    }
    bquote(.(as_symbol(symbol)) == 1 * ldots * .(last))
  }
  ranges <- Map(range_of, plates$symbol, plates$count)
  width <- boxes$xmax - boxes$xmin - 0.16
  texts_at(ranges, boxes$xmax - 0.08, boxes$ymin + 0.17, 0.22, width, 1, colour = "grey30")
}

# A line for each node and each index, larger where the diagram reaches far `down`.
key_texts <- function(nodes, plates, left, down) {
  labels <- c(nodes$label, plates$label)
  shown <- !vapply(labels, identical, TRUE, "")
  if (!any(shown)) {
    return(NULL)
  }
  symbols <- c(nodes$shown, lapply(plates$symbol, as_symbol))[shown]
  size <- min(max(diff(down) / (1.55 * sum(shown)), 0.24), 0.34)
  y <- mean(down) - 1.55 * size * (seq_along(symbols) - mean(seq_along(symbols)))
  words <- vapply(labels[shown], function(x) if (is.character(x)) x else deparse1(x), "")
  width <- 0.6 * size * min(max(nchar(words, "width")), 36)
  rbind(
    texts_at(symbols, left + 1.3 * size, y, size, 2.6 * size, height = 1.5 * size),
    texts_at(labels[shown], left + 3 * size, y, size, width, 0, 1.5 * size, "grey20")
  )
}

# Strings or plotmath, in letters of this `size` or as small as it takes to fit their box.
texts_at <- function(labels, x, y, size, width, hjust = 0.5, height = 0.38, colour = "black") {
  data.frame(label = I(unname(as.list(labels))), x, y, size, width, height, hjust, colour)
}

fitted_texts <- function(texts, across, down) {
  family <- ggplot2::theme_get()$text$family
  gp <- grid::gpar(fontfamily = family, lineheight = 0.9)
  grid::gTree(texts = texts, across = across, down = down, gp = gp, cl = "mazeru_texts")
}

# Only when it is drawn does a text know its font's widths and the figure's size.
#' @exportS3Method grid::makeContent
makeContent.mazeru_texts <- function(x) {
  points <- function(length) grid::convertWidth(length, "pt", valueOnly = TRUE)
  scale <- points(grid::unit(1, "npc")) / diff(x$across)
  fitted <- function(i) {
    text <- x$texts[i, ]
    label <- text$label[[1]]
    at_size <- function(size) {
      grid::textGrob(
        if (is.language(label)) as.expression(label) else label,
        (text$x - x$across[1]) / diff(x$across),
        (text$y - x$down[1]) / diff(x$down),
        hjust = text$hjust,
        gp = grid::gpar(fontsize = size, col = text$colour)
      )
    }
    # Devices round small fonts, so the measure is taken at a large one.
    sample <- at_size(100)
    extent <- c(points(grid::grobWidth(sample)), points(grid::grobHeight(sample))) / 100
    at_size(max(1, scale * min(text$size, c(text$width, text$height) / extent)))
  }
  grid::setChildren(x, do.call(grid::gList, lapply(seq_len(nrow(x$texts)), fitted)))
}

node_outlines <- function(nodes) {
  angle <- seq(0, 2 * pi, length.out = 60)
  round <- nodes[rep(which(nodes$kind != "fixed"), each = length(angle)), ]
  data.frame(
    name = round$name,
    kind = round$kind,
    x = round$x + node_radius * cos(angle),
    y = round$y + node_radius * sin(angle)
  )
}

arrow_head <- function(path) {
  tip <- path[nrow(path), ]
  back <- 0.17 * direction(tip, path[nrow(path) - 1, ])
  side <- 0.35 * c(back[2], -back[1])
  rbind(tip, tip + back + side, tip + back - side, deparse.level = 0)
}

# Stacks matrices of points.
named_shapes <- function(shapes) {
  stack_frames(shapes, name = seq_along(shapes), function(points, name) {
    data.frame(x = points[, 1], y = points[, 2], name)
  })
}
