# Several responses: measurements in pairs, and answers by class.

plot_pairs <- function(fit) {
  names <- in_order(utils::head(colnames(fit$table$y), 5))
  rows <- spaced_rows(fit, 3000)
  y <- fit$table$y[fit$table$index[rows], , drop = FALSE]
  classes <- class_labels(fit, rows)
  shapes <- component_shapes(fit)
  several <- length(names) > 2
  pairs <- utils::combn(length(names), 2, simplify = FALSE)
  pairs <- c(pairs, if (several) lapply(pairs, rev))
  panel <- function(pair, x, y, class) {
    data.frame(x, y, class = as.character(class), across = names[pair[1]], down = names[pair[2]])
  }
  points <- stack_frames(pairs, function(pair) panel(pair, y[, pair[1]], y[, pair[2]], classes))
  curves <- stack_frames(pairs, function(pair) rlang::exec(panel, pair, !!!ellipses(shapes, pair)))
  if (several) {
    curves <- rbind(curves, stack_frames(seq_along(names), function(j) {
      limits <- range(y[, j], curves$x[curves$across == names[j]], na.rm = TRUE)
      rlang::exec(panel, c(j, j), !!!densities(shapes, j, limits))
    }))
  }
  points <- points[stats::complete.cases(points), ]
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$y, colour = .data$class)) +
    ggplot2::geom_point(alpha = 0.5, size = if (several) 0.9 else 1.2, stroke = 0.2) +
    ggplot2::geom_path(data = curves) +
    class_scale(fit) +
    pair_axes(as.character(names)) +
    caption(if (ncol(y) > 5) phrase("The first five responses."))
}

pair_axes <- function(names) {
  if (length(names) == 2) {
    return(ggplot2::labs(x = names[1], y = names[2]))
  }
  few_breaks <- function(limits) pretty(limits, 3)
  uncrowded <- ggplot2::guide_axis(check.overlap = TRUE)
  list(
    ggplot2::facet_grid(
      ggplot2::vars(.data$down),
      ggplot2::vars(.data$across),
      scales = "free",
      switch = "both"
    ),
    ggplot2::scale_x_continuous(NULL, few_breaks, guide = uncrowded),
    ggplot2::scale_y_continuous(NULL, few_breaks)
  )
}

# For each component, its `weight` and functions from responses to its posterior medians.
component_shapes <- function(fit) {
  medians <- stats::setNames(fit$summary$median, fit$summary$variable)
  variables <- variable_labels(fit)
  names <- colnames(fit$table$y)
  weights <- colMeans(class_size_draws(fit, least = 10))
  lapply(seq_len(fit$spec$k), function(k) {
    own <- variables[variables$component %in% c(k, NA), ]
    value <- function(base, otherwise = NULL) {
      function(j) {
        found <- own$name[own$base == base & own$response %in% c(toString(names[sort(j)]), NA)]
        if (length(found) > 0) medians[[found[1]]] else otherwise
      }
    }
    list(
      weight = weights[k],
      mu = value("mu"),
      sigma = value("sigma"),
      rho = value("rho", 0),
      nu = value("nu", Inf)
    )
  })
}

# The `x`, `y` and `class` of curves that hold 90% of each component.
ellipses <- function(shapes, pair) {
  angle <- seq(0, 2 * pi, length.out = 80)
  stack_frames(shapes, class = seq_along(shapes), function(shape, class) {
    along <- function(j, angle) {
      shape$mu(j) + sqrt(2 * stats::qf(0.9, 2, shape$nu(j))) * shape$sigma(j) * cos(angle)
    }
    data.frame(x = along(pair[1], angle), y = along(pair[2], angle + acos(shape$rho(pair))), class)
  })
}

# Each component's weighted density, stretched to fill a panel with these `limits` on both axes.
densities <- function(shapes, j, limits) {
  x <- seq(limits[1], limits[2], length.out = 150)
  curves <- stack_frames(shapes, class = seq_along(shapes), function(shape, class) {
    density <- stats::dt((x - shape$mu(j)) / shape$sigma(j), shape$nu(j)) / shape$sigma(j)
    data.frame(x, y = shape$weight * density, class)
  })
  curves$y <- limits[1] + diff(limits) * curves$y / max(curves$y)
  curves
}

plot_answers <- function(fit) {
  answers <- fit$recipe$answers
  k <- fit$spec$k
  table <- fit$summary[startsWith(fit$summary$variable, "prob["), ]
  table$class <- as.character(seq_len(k))
  table$item <- in_order(rep(names(answers), k * lengths(answers)))
  # Items can share levels but not their order, so each level gets a place of its own.
  levels <- unlist(lapply(answers, as.character))
  table$level <- factor(rep(seq_along(levels), each = k))
  ggplot2::ggplot(
    table,
    ggplot2::aes(.data$level, .data$median, colour = .data$class)
  ) +
    ggplot2::geom_pointrange(
      ggplot2::aes(ymin = .data$q5, ymax = .data$q95),
      position = ggplot2::position_dodge(0.5),
      size = 0.3
    ) +
    ggplot2::scale_x_discrete(labels = stats::setNames(levels, seq_along(levels))) +
    ggplot2::facet_wrap(ggplot2::vars(.data$item), scales = "free_x") +
    class_scale(fit) +
    ggplot2::coord_cartesian(ylim = c(0, 1)) +
    ggplot2::labs(x = phrase("Answer"), y = phrase("Probability, with 90% interval"))
}
