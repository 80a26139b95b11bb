# The histogram of each response under the fitted components.

plot_distribution <- function(fit) {
  names <- colnames(fit$table$y)
  panels <- lapply(seq_along(names), distribution_data, fit = fit)
  stacked <- function(part) {
    table <- stack_frames(seq_along(names), function(j) {
      cbind(panels[[j]][[part]], response = names[j])
    })
    table$response <- in_order(table$response)
    table
  }
  curves <- stacked("curves")
  total <- curves$class == "total"
  discrete <- is_discrete(families[[fit$arguments$family]])
  ggplot2::ggplot(curves, ggplot2::aes(.data$x, .data$y, colour = .data$class)) +
    ggplot2::geom_rect(
      ggplot2::aes(xmin = .data$left, xmax = .data$right, ymin = 0, ymax = .data$y),
      stacked("bars"),
      inherit.aes = FALSE,
      fill = "grey85",
      colour = "white",
      linewidth = 0.3
    ) +
    ggplot2::geom_line(data = curves[!total & curves$joined, ], linewidth = 0.9) +
    ggplot2::geom_line(
      data = curves[total & curves$joined, ],
      linewidth = 0.4,
      linetype = "dashed"
    ) +
    ggplot2::geom_point(data = curves[discrete | !curves$joined, ], size = 1.4) +
    class_scale(fit$spec$k) +
    (if (length(names) > 1) ggplot2::facet_wrap(ggplot2::vars(.data$response), scales = "free")) +
    ggplot2::labs(x = if (length(names) == 1) names, y = "Share of observations")
}

# The edges of about 30 bins. A bin of counts holds whole numbers, and zero has its own.
bin_edges <- function(y, discrete) {
  if (discrete) {
    width <- ceiling((max(y) + 1) / 45)
    return(c(-0.5, 0.5 + width * seq(0, max(1, ceiling(max(y) / width)))))
  }
  edges <- pretty(range(y), 25)
  # Rounded values would fall unevenly into bins that are no multiple of the rounding.
  gap <- rounding_gap(y, 2) %||% 0
  if (gap > diff(edges[1:2]) / 10) {
    width <- gap * ceiling(diff(edges[1:2]) / gap - 1e-8)
    edges <- min(y) - gap / 2 + width * seq(0, floor(diff(range(y)) / width + 1e-8) + 1)
  }
  if (length(edges) < 2) edges + c(-0.5, 0.5) else edges
}

# The bars of response `j`, and the curves over them.
distribution_data <- function(j, fit) {
  discrete <- is_discrete(families[[fit$arguments$family]])
  used <- fit$table$frequency > 0
  y <- fit$table$y[used, j]
  share <- fit$table$frequency[used] / sum(fit$table$frequency)
  inside <- discrete | reaches_components(y, fit$arguments$zeros)
  edges <- bin_edges(if (any(inside)) y[inside] else 0:1, discrete)
  bin <- findInterval(y[inside], edges, all.inside = TRUE, left.open = TRUE)
  bars <- data.frame(
    left = edges[-length(edges)],
    right = edges[-1],
    y = totals_by(bin, share[inside], length(edges) - 1)
  )
  # A continuous response's exact zeros and ones get bars of their own, outside the others.
  width <- diff(utils::tail(edges, 2))
  for (value in unique(y[!inside])) {
    bars <- rbind(
      bars,
      c(value - width * (value == 0), value + width * (value == 1), sum(share[y == value]))
    )
  }
  list(bars = bars, curves = fitted_curves(fit, j, edges, width))
}

# Each component, their total and the zero part, on the scale of the bars between `edges`.
fitted_curves <- function(fit, j, edges, width) {
  family <- families[[fit$arguments$family]]
  discrete <- is_discrete(family)
  cuts <- if (discrete) edges else seq(edges[1], edges[length(edges)], length.out = 121)
  if (family$support %in% c("positive", "proportion")) {
    cuts <- pmin(pmax(cuts, 1e-300), if (family$support == "proportion") 1 - 1e-16 else Inf)
  }
  fitted <- fitted_bins(fit, j, if (discrete) floor(cuts) else cuts)
  middles <- (cuts[-1] + cuts[-length(cuts)]) / 2
  heights <- fitted$components * length(middles) / (length(edges) - 1)
  curve <- function(class, x, y, joined = TRUE) {
    data.frame(class = as.character(class), x = x, y = y, joined = joined)
  }
  total <- rowSums(heights) + (discrete & middles == 0) * fitted$edges[1]
  shown <- which(fitted$edges > 0)
  at <- c(0, 1) + c(-0.5, 0.5) * width * !discrete
  rbind(
    stack_frames(seq_len(fit$spec$k), function(k) curve(k, middles, heights[, k])),
    if (fit$spec$k > 1 || (discrete && fitted$edges[1] > 0)) curve("total", middles, total),
    if (length(shown) > 0) curve(c("zeros", "ones")[shown], at[shown], fitted$edges[shown], FALSE)
  )
}

# Each component's weighted probability between the cuts, and the zero part's of a 0 and of a 1;
# averaged over some rows and draws.
fitted_bins <- function(fit, j, cuts) {
  table <- fit$table
  varies <- length(fit$recipe$variables) > 0 || length(unique(table$trials)) > 1
  passed <- cumsum(table$frequency) / sum(table$frequency)
  # The golden ratio spreads the rows evenly without falling in step with their order.
  rows <- findInterval((seq_len(if (varies) 150 else 1) * 0.618034) %% 1, passed) + 1
  table <- table_rows(table, rows)
  table$group <- NULL
  draw_ids <- spaced_draws(fit, if (varies) 12 else 200)
  average <- function(table, quantity, ...) {
    reduce_draws(fit, table, quantity, "mean", draw_ids, rows = seq_along(table$frequency), ...)
  }
  k <- fit$spec$k
  weights <- do.call(cbind, average(table, "membership")[seq_len(k)])
  zero <- average(table, "structural")[[1]]
  one <- 0
  if (fit$arguments$zeros == "zero_one") {
    table$y[] <- 1
    one <- 1 - average(table, "below")[[1]]
  }
  weights <- weights / rowSums(weights) * (1 - zero - one)
  grid <- table_rows(table, rep(seq_along(rows), length(cuts)))
  discrete <- is_discrete(families[[fit$arguments$family]])
  grid$y[, j] <- rep(if (discrete) pmax(cuts, 0) else cuts, each = length(rows))
  components <- vapply(
    seq_len(k),
    function(component) {
      below <- colMeans(
        matrix(average(grid, "at_most", component = component)[[j]], length(rows)) *
          weights[, component]
      )
      if (discrete) {
        below[1] <- 0
      }
      diff(below)
    },
    numeric(length(cuts) - 1)
  )
  list(components = matrix(components, ncol = k), edges = c(mean(zero), mean(one)))
}
