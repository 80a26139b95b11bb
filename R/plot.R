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
  x$arguments$na_action <- "exclude"
  candidates <- numeric_covariates(x)
  covariate <- covariate %||% c(candidates, NA)[1]
  plot <- if (x$arguments$family == "categorical") {
    plot_answers(x)
  } else if (x$arguments$family == "gaussian" && ncol(x$table$y) > 1) {
    plot_pairs(x)
  } else if (isTRUE(is.na(covariate))) {
    plot_distribution(x)
  } else {
    plot_regression(x, check_choice(covariate, candidates))
  }
  plot + plot_theme()
}

plot_theme <- function() {
  ggplot2::theme_minimal(base_family = ggplot2::theme_get()$text$family) +
    ggplot2::theme(panel.grid.minor = ggplot2::element_blank())
}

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
row_classes <- function(fit, rows) {
  draw_ids <- spaced_draws(fit, 100)
  classes <- if (is.null(fit$table$group)) {
    membership(fit, take_rows(fit$arguments$data, rows), draw_ids = draw_ids)$class
  } else {
    membership(fit, draw_ids = draw_ids)$class[fit$table$group[fit$table$index[rows]]]
  }
  replace(as.character(classes), classes == 0, "zeros")
}

# The columns that the mean depends on smoothly.
numeric_covariates <- function(fit) {
  variables <- term_variables(parsed_terms(formula_of(fit$recipe$parts$mean)))
  smooth <- !names(variables) %in% names(fit$recipe$factors) &
    !startsWith(as.character(names(variables)), "offset(")
  names <- setdiff(
    columns_used(variables[smooth], fit),
    columns_used(variables[names(variables) %in% names(fit$recipe$factors)], fit)
  )
  Filter(
    function(name) {
      is.numeric(fit$arguments$data[[name]]) && is.null(dim(fit$arguments$data[[name]]))
    },
    names
  )
}

plot_regression <- function(fit, covariate) {
  rows <- spaced_rows(fit, 5000)
  columns <- take_rows(fit$arguments$data, rows)
  index <- fit$table$index[rows]
  trials <- fit$table$trials[index]
  points <- data.frame(
    x = columns[[covariate]],
    y = fit$table$y[index, 1] / (trials %||% 1),
    class = row_classes(fit, rows)
  )
  # The middle value is one that occurs, so it suits factors and codes as well as numbers.
  typical <- function(x) take(x, rep(order(take_column(x))[ceiling(NROW(x) / 2)], 60))
  grid <- new_frame(lapply(columns, typical))
  grid[[covariate]] <- seq(min(points$x), max(points$x), length.out = nrow(grid))
  table <- table_for(fit, grid, response = FALSE)
  if (!is.null(trials)) {
    table$trials[] <- max(trials)
  }
  lines <- do.call(
    rbind,
    lapply(seq_len(fit$spec$k), function(k) {
      values <- reduce_draws(
        fit,
        table,
        "mean",
        "interval",
        spaced_draws(fit, 1000),
        component = k,
        prob = 0.9
      )
      values <- lapply(stats::setNames(values, c("y", "lower", "upper")), `/`, max(trials, 1))
      data.frame(x = grid[[covariate]], values, class = as.character(k))
    })
  )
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

take_column <- function(x) if (is.matrix(x)) x[, 1] else x

plot_pairs <- function(fit) {
  k <- fit$spec$k
  names <- utils::head(colnames(fit$table$y), 5)
  rows <- spaced_rows(fit, 3000)
  y <- fit$table$y[fit$table$index[rows], , drop = FALSE]
  classes <- row_classes(fit, rows)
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
  points <- do.call(
    rbind,
    lapply(pairs, function(pair) panel(pair, y[, pair[1]], y[, pair[2]], classes))
  )
  ellipses <- do.call(rbind, Map(ellipse, rep(seq_len(k), length(pairs)), rep(pairs, each = k)))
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
  table$level <- in_order(rep(unlist(lapply(answers, as.character)), each = k))
  ggplot2::ggplot(
    table,
    ggplot2::aes(.data$level, .data$mean, ymin = .data$q5, ymax = .data$q95, colour = .data$class)
  ) +
    ggplot2::geom_pointrange(position = ggplot2::position_dodge(0.5), size = 0.3) +
    ggplot2::facet_wrap(ggplot2::vars(.data$item), scales = "free_x") +
    class_scale(k) +
    ggplot2::coord_cartesian(ylim = c(0, 1)) +
    ggplot2::labs(x = "Answer", y = "Probability, with 90% interval")
}
