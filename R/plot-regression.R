# The rows against one covariate, under each component's mean.

# The columns that the mean depends on smoothly.
numeric_covariates <- function(fit) {
  variables <- part_variables(fit$recipe$parts$mean)
  factors <- names(variables) %in% names(fit$recipe$factors)
  names <- setdiff(
    columns_used(variables[!factors & !is_offset(names(variables))], fit),
    columns_used(variables[factors], fit)
  )
  names[vapply(fit$arguments$data[names], function(x) is.numeric(x) && !is.matrix(x), TRUE)]
}

plot_regression <- function(fit, covariate) {
  rows <- spaced_rows(fit, 5000)
  columns <- take_rows(fit$arguments$data, rows)
  index <- fit$table$index[rows]
  trials <- fit$table$trials[index]
  classes <- class_labels(fit, rows)
  responses <- which(supports_of(response_families(fit)) != "category")
  names <- in_order(colnames(fit$table$y))
  points <- stack_frames(responses, function(j) {
    y <- fit$table$y[index, j] / (trials %||% 1)
    data.frame(x = columns[[covariate]], y = y, class = classes, response = names[j])
  })
  lines <- component_lines(fit, columns, covariate, trials, responses)
  ggplot2::ggplot(lines, ggplot2::aes(.data$x, .data$y, colour = .data$class)) +
    ggplot2::geom_point(data = points[!is.na(points$y), ], alpha = 0.4, size = 1.2, stroke = 0.2) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper, fill = .data$class),
      colour = NA,
      alpha = 0.25,
      show.legend = FALSE
    ) +
    ggplot2::geom_line(linewidth = 0.9) +
    class_scale(fit, c("colour", "fill")) +
    (if (length(names) == 1) {
      ggplot2::coord_cartesian(ylim = range(points$y, finite = TRUE))
    } else {
      ggplot2::facet_wrap(ggplot2::vars(.data$response), scales = "free_y")
    }) +
    ggplot2::labs(
      x = covariate,
      y = if (length(names) == 1) paste0(names, if (!is.null(trials)) " / trials")
    )
}

# Each component's mean along `covariate`, with the other `columns` at their middle values.
component_lines <- function(fit, columns, covariate, trials, responses) {
  x <- seq(min(columns[[covariate]]), max(columns[[covariate]]), length.out = 60)
  grid <- new_frame(lapply(columns, function(column) take(column, rep(middle_row(column), 60))))
  grid[[covariate]] <- x
  # As one customer's rows, they could not vary in a covariate of the shares.
  table <- new_table(fit, grid, response = FALSE, anonymous = TRUE)
  if (!is.null(trials)) {
    table$trials[] <- max(trials)
  }
  draw_ids <- spaced_draws(fit, 1000)
  stack_frames(seq_len(fit$spec$k), function(k) {
    values <- reduce_draws(fit, table, "mean", "interval", draw_ids, component = k, prob = 0.9)
    stack_frames(responses, function(j) {
      own <- lapply(values[3 * j - 2:0], `/`, max(trials, 1))
      own <- stats::setNames(own, c("y", "lower", "upper"))
      data.frame(x = x, own, class = as.character(k), response = in_order(colnames(table$y))[j])
    })
  })
}

# A value that occurs suits factors and codes as well as numbers.
middle_row <- function(x) order(if (is.matrix(x)) x[, 1] else x)[ceiling(NROW(x) / 2)]
