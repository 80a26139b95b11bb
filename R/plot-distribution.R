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
  discrete <- vapply(response_families(fit), is_discrete, TRUE)[match(curves$response, names)]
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
    class_scale(fit) +
    answer_axis(fit$recipe$answers) +
    (if (length(names) > 1) ggplot2::facet_wrap(ggplot2::vars(.data$response), scales = "free")) +
    ggplot2::labs(x = if (length(names) == 1) names, y = "Share of observations")
}

# Panels share one horizontal scale, so each categorical response is drawn on a far stretch of it
# that is its own, where the breaks can be its levels.
answer_origin <- function(j) -1e9 - 1000 * j

answer_axis <- function(answers) {
  if (is.null(answers)) {
    return(NULL)
  }
  sizes <- lengths(answers)
  places <- answer_origin(rep(seq_along(answers), sizes)) + sequence(sizes) - 1
  levels <- unlist(lapply(answers, as.character), use.names = FALSE)
  breaks <- function(limits) {
    own <- unname(places[places >= limits[1] & places <= limits[2]])
    if (length(own) > 0 && diff(limits) < 1000) own else pretty(limits, 4)
  }
  ggplot2::scale_x_continuous(
    breaks = breaks,
    labels = function(x) ifelse(x %in% places, levels[match(x, places)], with_commas(x))
  )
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
  family <- family_of(fit, j)
  discrete <- is_discrete(family)
  used <- fit$table$frequency > 0 & !is.na(fit$table$y[, j])
  y <- fit$table$y[used, j]
  share <- fit$table$frequency[used] / sum(fit$table$frequency[used])
  inside <- discrete | reaches_components(y, zeros_for(family, fit$arguments$zeros))
  levels <- length(fit$recipe$answers[[j]])
  shown <- if (any(inside)) y[inside] else 0:1
  edges <- if (levels > 0) 0:levels - 0.5 else bin_edges(shown, discrete)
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
  curves <- fitted_curves(fit, j, edges, width)
  if (family$support == "category") {
    bars[c("left", "right")] <- bars[c("left", "right")] + answer_origin(j)
    curves[c("x", "joined")] <- list(curves$x + answer_origin(j), FALSE)
  }
  list(bars = bars, curves = curves)
}

# Each component, their total and the zero part, on the scale of the bars between `edges`.
fitted_curves <- function(fit, j, edges, width) {
  family <- family_of(fit, j)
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
  several <- ncol(table$y) > 1
  zero <- if (several) average(table, "own_gate")[[j]] else average(table, "structural")[[1]]
  zero[is.na(zero)] <- 0
  # One of several responses has its zeros inside each component.
  inner <- several * zero
  one <- 0
  if (fit$arguments$zeros == "zero_one") {
    table$y[] <- 1
    one <- 1 - average(table, "below")[[1]]
  }
  weights <- weights / rowSums(weights) * (1 - zero - one)
  grid <- table_rows(table, rep(seq_along(rows), length(cuts)))
  discrete <- is_discrete(family_of(fit, j))
  grid$y[, j] <- rep(if (discrete) pmax(cuts, 0) else cuts, each = length(rows))
  components <- vapply(
    seq_len(k),
    function(component) {
      at_most <- matrix(average(grid, "at_most", component = component)[[j]], length(rows))
      below <- colMeans((at_most - inner) / (1 - inner) * weights[, component])
      if (discrete) {
        below[1] <- 0
      }
      diff(below)
    },
    numeric(length(cuts) - 1)
  )
  list(components = matrix(components, ncol = k), edges = c(mean(zero), mean(one)))
}
