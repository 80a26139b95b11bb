# Several responses: measurements in pairs, and answers by class.

plot_pairs <- function(fit) {
  k <- fit$spec$k
  names <- utils::head(colnames(fit$table$y), 5)
  rows <- spaced_rows(fit, 3000)
  y <- fit$table$y[fit$table$index[rows], , drop = FALSE]
  classes <- class_labels(fit, rows)
  medians <- stats::setNames(fit$summary$median, fit$summary$variable)
  value <- function(base, class, ...) {
    unname(medians[paste0(base, "[", paste(c(if (k > 1) class, ...), collapse = ","), "]")])
  }
  correlated <- is_correlated(fit)[1]
  own_sigma <- correlated || own_parameters(fit, 1)[["sigma"]]
  angle <- seq(0, 2 * pi, length.out = 80)
  radius <- function(class, j) {
    nu <- c(value("nu", class, j), value("nu", class), medians["nu"], Inf)
    sqrt(2 * stats::qf(0.9, 2, nu[!is.na(nu)][1]))
  }
  pairs <- utils::combn(length(names), 2, simplify = FALSE)
  panel <- function(pair, x, y, class) {
    data.frame(
      x = x,
      y = y,
      class = as.character(class),
      across = factor(names[pair[1]], names),
      down = factor(names[pair[2]], names)
    )
  }
  ellipse <- function(class, pair) {
    phase <- if (correlated) acos(value("rho", class, pair)) else pi / 2
    along <- function(j, angle) {
      sigma <- value("sigma", if (own_sigma) class, j)
      value("mu", class, j) + radius(class, j) * sigma * cos(angle)
    }
    panel(pair, along(pair[1], angle), along(pair[2], angle + phase), class)
  }
  points <- stack_frames(pairs, function(pair) panel(pair, y[, pair[1]], y[, pair[2]], classes))
  points <- points[stats::complete.cases(points), ]
  ellipses <- stack_frames(rep(seq_len(k), length(pairs)), ellipse, rep(pairs, each = k))
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$y, colour = .data$class)) +
    ggplot2::geom_point(alpha = 0.5, size = 1.2, stroke = 0.2) +
    ggplot2::geom_path(data = ellipses) +
    ggplot2::facet_grid(
      ggplot2::vars(.data$down),
      ggplot2::vars(.data$across),
      scales = "free",
      switch = "both"
    ) +
    class_scale(fit) +
    ggplot2::labs(x = NULL, y = NULL, caption = if (ncol(y) > 5) "The first five responses")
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
    ggplot2::labs(x = "Answer", y = "Probability, with 90% interval")
}
