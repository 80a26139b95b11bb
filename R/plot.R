#' Plot the data under the fitted components
#'
#' One response is drawn as a histogram, under each component's weighted distribution and their
#' total. With a numeric covariate, the rows are drawn against it in the colour of their likeliest
#' class, with each component's mean and 90% interval; other covariates are held at a typical value.
#' Several Gaussian responses are drawn in pairs, with ellipses that hold 90% of each component.
#' Categorical ones are drawn as each class's answer probabilities.
#'
#' @param x A fit from [fit_mixture()] or its relatives.
#' @param covariate A string: the numeric column for the horizontal axis. `NULL` takes the first in
#'   the formula, and `NA` draws the histogram.
#' @param ... Must be empty.
#' @return A ggplot.
#' @examples
#' plot(fit_mixture(waiting ~ 1, faithful, family = "gaussian"))
#' \donttest{
#' plot(fit_zip(n_buy ~ price, sweets, k = 2))
#' plot(fit_mixture(faithful, family = "gaussian"))
#' }
#' @export
plot.mazeru_mixture <- function(x, ..., covariate = NULL) {
  check_no_dots(...)
  check_fit(x)
  candidates <- numeric_covariates(x)
  covariate <- covariate %||% c(candidates, NA)[1]
  plot <- if (x$arguments$family == "categorical") {
    plot_answers(x)
  } else if (x$arguments$family == "gaussian" && ncol(x$table$y) > 1) {
    plot_pairs(x)
  } else if (isTRUE(is.na(covariate))) {
    plot_distribution(x)
  } else if (length(candidates) == 0) {
    refuse("The formula has no numeric covariate, so leave out {.arg covariate}.")
  } else {
    plot_regression(x, check_choice(covariate, candidates))
  }
  plot + plot_theme()
}

plot_theme <- function() {
  ggplot2::theme_minimal(base_family = ggplot2::theme_get()$text$family) +
    ggplot2::theme(panel.grid.minor = ggplot2::element_blank())
}

bar_colour <- "#9ECAE1"

# One colour per class, told apart with any colour vision. The zeros are grey.
class_scale <- function(k, aesthetics = "colour") {
  okabe_ito <- c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
  colours <- if (k <= 6) okabe_ito[seq_len(k)] else grDevices::hcl.colors(k, "Dark 3")
  values <- c(stats::setNames(colours, seq_len(k)), zeros = "grey45", total = "black")
  ggplot2::scale_colour_manual(
    "Class",
    values = values,
    aesthetics = aesthetics,
    limits = function(x) intersect(names(values), x)
  )
}

in_order <- function(x) factor(x, unique(x))

# At most `count` of the fitted input rows, evenly spaced.
spaced_rows <- function(fit, count) {
  rows <- which(fit$table$frequency[fit$table$index] > 0)
  rows[unique(round(seq(1, length(rows), length.out = min(count, length(rows)))))]
}

# The likeliest class of some fitted input rows.
class_labels <- function(fit, rows) {
  table <- fit$table
  table$index <- table$index[rows]
  # A lone row needs no others to be classed, which saves the work on all that are not drawn.
  if (is.null(table$group)) {
    table <- c(list(index = seq_along(rows)), table_rows(table, table$index))
  }
  classes <- row_classes(fit, table, spaced_draws(fit, 100))$class
  replace(as.character(classes), classes == 0, "zeros")
}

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
  points <- data.frame(
    x = columns[[covariate]],
    y = fit$table$y[index, 1] / (trials %||% 1),
    class = class_labels(fit, rows)
  )
  lines <- component_lines(fit, columns, covariate, trials)
  ggplot2::ggplot(lines, ggplot2::aes(.data$x, .data$y, colour = .data$class)) +
    ggplot2::geom_point(data = points[!is.na(points$y), ], alpha = 0.4, size = 1.2, stroke = 0.2) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper, fill = .data$class),
      colour = NA,
      alpha = 0.25,
      show.legend = FALSE
    ) +
    ggplot2::geom_line(linewidth = 0.9) +
    class_scale(fit$spec$k, c("colour", "fill")) +
    ggplot2::coord_cartesian(ylim = range(points$y, finite = TRUE)) +
    ggplot2::labs(
      x = covariate,
      y = paste0(colnames(fit$table$y), if (!is.null(trials)) " / trials")
    )
}

# Each component's mean along `covariate`, with the other `columns` at their middle values.
component_lines <- function(fit, columns, covariate, trials) {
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
    values <- lapply(stats::setNames(values, c("y", "lower", "upper")), `/`, max(trials, 1))
    data.frame(x = x, values, class = as.character(k))
  })
}

# A value that occurs suits factors and codes as well as numbers.
middle_row <- function(x) order(if (is.matrix(x)) x[, 1] else x)[ceiling(NROW(x) / 2)]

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
  angle <- seq(0, 2 * pi, length.out = 80)
  radius <- sqrt(stats::qchisq(0.9, 2))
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
    phase <- if (fit$arguments$covariance == "diagonal") pi / 2 else acos(value("rho", class, pair))
    along <- function(j, angle) {
      value("mu", class, j) + radius * value("sigma", class, j) * cos(angle)
    }
    panel(pair, along(pair[1], angle), along(pair[2], angle + phase), class)
  }
  points <- stack_frames(pairs, function(pair) panel(pair, y[, pair[1]], y[, pair[2]], classes))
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
    class_scale(k) +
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
    ggplot2::aes(.data$level, .data$mean, ymin = .data$q5, ymax = .data$q95, colour = .data$class)
  ) +
    ggplot2::geom_pointrange(position = ggplot2::position_dodge(0.5), size = 0.3) +
    ggplot2::scale_x_discrete(labels = stats::setNames(levels, seq_along(levels))) +
    ggplot2::facet_wrap(ggplot2::vars(.data$item), scales = "free_x") +
    class_scale(k) +
    ggplot2::coord_cartesian(ylim = c(0, 1)) +
    ggplot2::labs(x = "Answer", y = "Probability, with 90% interval")
}
