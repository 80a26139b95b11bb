# The histogram of each response under the fitted components.

plot_distribution <- function(fit) {
  names <- response_titles(fit)
  rows <- spaced_rows(fit, 5000)
  sample <- list(rows = fit$table$index[rows], classes = class_labels(fit, rows))
  panels <- lapply(seq_along(names), distribution_data, fit, sample)
  remarks <- c(
    if (length(fit$recipe$variables) > 0) {
      phrase("The curves are averaged over the rows' covariates.")
    },
    unique(unlist(lapply(panels, `[[`, "remarks")))
  )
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
    ggplot2::labs(x = if (length(names) == 1) names, y = phrase("Share of observations")) +
    caption(remarks)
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
  widths <- vapply(answers, function(own) sum(nchar(as.character(own), "width")), 0)
  breaks <- function(limits) {
    own <- unname(places[places >= limits[1] & places <= limits[2]])
    if (length(own) > 0 && diff(limits) < 1000) own else pretty(limits, 4)
  }
  ggplot2::scale_x_continuous(
    breaks = breaks,
    labels = function(x) ifelse(x %in% places, levels[match(x, places)], with_commas(x)),
    guide = ggplot2::guide_axis(n.dodge = if (max(widths) > 16) 2 else 1)
  )
}

# The bars of response `j`, the curves over them, and remarks on both. `sample` holds some `rows` of
# the table and their likeliest `classes`.
distribution_data <- function(j, fit, sample) {
  table <- fit$table
  family <- family_of(fit, j)
  zeros <- zeros_for(family, fit$arguments$zeros)
  values <- table$y[, j] / if (has_unequal_trials(fit)) table$trials else 1
  used <- table$frequency > 0 & !is.na(values)
  y <- values[used]
  share <- proportions(table$frequency[used])
  inside <- is_discrete(family) | reaches_components(y, zeros)
  quartiles <- tapply(values[sample$rows], sample$classes, stats::quantile, 0.75, na.rm = TRUE)
  bins <- response_bins(fit, j, y[inside], share[inside], quartiles[!is.na(quartiles)])
  beyond <- inside & y > max(bins$cuts) + 1e-9 * diff(range(bins$cuts))
  binned <- inside & !beyond
  bin <- findInterval(y[binned] - rate_margin(fit), bins$cuts, all.inside = TRUE, left.open = TRUE)
  bars <- data.frame(bins[c("left", "right")], y = totals_by(bin, share[binned], length(bins$left)))
  # A continuous response's exact zeros and ones get bars of their own, outside the others.
  width <- bins$right[1] - bins$left[1]
  for (value in unique(y[!inside])) {
    bars <- rbind(
      bars,
      c(value - width * (value == 0), value + width * (value == 1), sum(share[y == value]))
    )
  }
  curves <- fitted_curves(fit, j, bins)
  place <- horizontal_place(fit, j)
  bars[c("left", "right")] <- lapply(bars[c("left", "right")], place)
  curves$x <- place(curves$x)
  remarks <- c(
    if (isTRUE(bins$zero_apart)) phrase("The first bar holds only the zeros."),
    if (any(beyond)) {
      phrase(
        "Beyond the axis: %s of the rows, with %s up to %s.",
        percent(sum(share[beyond])),
        response_titles(fit)[j],
        with_commas(signif(max(place(y)), 4))
      )
    }
  )
  list(bars = bars, curves = curves, remarks = remarks)
}

counted_trials <- function(fit) unique(fit$table$trials[fit$table$frequency > 0])

has_unequal_trials <- function(fit) length(counted_trials(fit)) > 1

# Rounding must not decide the bin of a rate such as 3 / 10, which lies on an edge.
rate_margin <- function(fit) if (has_unequal_trials(fit)) 1e-13 else 0

# The function from the binned values of response `j` to their places on the axis.
horizontal_place <- function(fit, j) {
  origin <- if (is.null(fit$recipe$answers[[j]])) 0 else answer_origin(j)
  unit <- if (has_unequal_trials(fit)) 1 else max(counted_trials(fit), 1)
  function(x) origin + x / unit
}

response_bins <- function(fit, j, y, share, middles) {
  family <- family_of(fit, j)
  if (family$support == "category") {
    cuts <- seq(-1, length(fit$recipe$answers[[j]]) - 1)
    return(bins_between(cuts + 0.5, cuts))
  }
  y <- if (length(y) > 0) y[y <= upper_limit(y, share, middles)] else 0:1
  zero_apart <- zeros_for(family, fit$arguments$zeros) != "none"
  if (has_unequal_trials(fit)) {
    rate_bins(y, zero_apart)
  } else if (is_discrete(family)) {
    count_bins(y, zero_apart)
  } else {
    measurement_bins(y)
  }
}

# Each component, their total and the zero part, on the scale of the bars.
fitted_curves <- function(fit, j, bins) {
  family <- family_of(fit, j)
  discrete <- is_discrete(family)
  steps <- if (discrete) bins else smooth_steps(bins, family)
  fitted <- fitted_bins(fit, j, steps$cuts)
  middles <- (steps$left + steps$right) / 2
  heights <- fitted$components * length(middles) / length(bins$left)
  joined <- family$support != "category" & (seq_along(middles) > 1 | !isTRUE(bins$zero_apart))
  curve <- function(class, x, y, joined) {
    data.frame(class = as.character(class), x = x, y = y, joined = joined)
  }
  total <- rowSums(heights) + (discrete & seq_along(middles) == 1) * fitted$edges[1]
  shown <- which(fitted$edges > 0)
  at <- if (discrete) middles[1] else c(0, 1) + c(-0.5, 0.5) * (bins$right[1] - bins$left[1])
  rbind(
    stack_frames(seq_len(fit$spec$k), function(k) curve(k, middles, heights[, k], joined)),
    if (fit$spec$k > 1 || (discrete && fitted$edges[1] > 0)) curve("total", middles, total, joined),
    if (length(shown) > 0) curve(c("zeros", "ones")[shown], at[shown], fitted$edges[shown], FALSE)
  )
}

# Narrow bins across the same range, within the family's support.
smooth_steps <- function(bins, family) {
  cuts <- seq(min(bins$cuts), max(bins$cuts), length.out = 121)
  if (family$support %in% c("positive", "proportion")) {
    cuts <- pmin(pmax(cuts, 1e-300), if (family$support == "proportion") 1 - 1e-16 else Inf)
  }
  bins_between(cuts)
}

# Each component's weighted probability between the cuts, and the zero part's of a 0 and of a 1;
# averaged over some rows and draws.
fitted_bins <- function(fit, j, cuts) {
  table <- fit$table
  varies <- length(fit$recipe$variables) > 0 || has_unequal_trials(fit)
  # A row with no trials has no rate.
  counts <- table$frequency * if (has_unequal_trials(fit)) table$trials > 0 else 1
  passed <- cumsum(counts) / sum(counts)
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
  at <- rep(cuts, each = length(rows))
  if (has_unequal_trials(fit)) {
    at <- floor((at + rate_margin(fit)) * grid$trials)
  }
  impossible <- discrete & at < 0
  grid$y[, j] <- replace(at, impossible, 0)
  components <- vapply(
    seq_len(k),
    function(component) {
      at_most <- matrix(average(grid, "at_most", component = component)[[j]], length(rows))
      diff(colMeans((at_most - inner) / (1 - inner) * (1 - impossible) * weights[, component]))
    },
    numeric(length(cuts) - 1)
  )
  list(components = matrix(components, ncol = k), edges = c(mean(zero), mean(one)))
}
