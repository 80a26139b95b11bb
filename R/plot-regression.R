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
  names <- in_order(response_titles(fit))
  x <- spread_ties(columns[[covariate]])
  typical <- typical_row(columns, fit$arguments$weights[rows])
  points <- stack_frames(responses, function(j) {
    y <- fit$table$y[index, j] / (trials %||% 1)
    data.frame(x = x, y = y, class = classes, response = names[j])
  })
  lines <- component_lines(fit, typical, covariate, range(columns[[covariate]]), trials, responses)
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
    ggplot2::labs(x = covariate, y = if (length(names) == 1) as.character(names)) +
    caption(describe_lines(fit, typical, covariate))
}

# Rows on a few values would hide each other, so they are spread a little, without random numbers.
spread_ties <- function(x) {
  values <- sort(unique(x))
  if (length(values) < 2 || length(values) > min(30, length(x) / 20)) {
    return(x)
  }
  x + 0.4 * min(diff(values)) * ((seq_along(x) * 0.618034) %% 1 - 0.5)
}

describe_lines <- function(fit, typical, covariate) {
  held <- setdiff(columns_used(part_variables(fit$recipe$parts$mean), fit), covariate)
  value <- function(x) toString(format(x, digits = 3, big.mark = ",", trim = TRUE))
  values <- toString(paste(held, "=", vapply(typical[held], value, "")))
  c(
    if (length(held) > 0) phrase("The lines hold fixed: %s.", values),
    if (has_effects(fit)) phrase("The lines are for random effects of 0."),
    if (fit$arguments$zeros != "none" && ncol(fit$table$y) == 1) {
      phrase("The lines leave out the zero part.")
    }
  )
}

# Each component's mean over a `range` of `covariate`, with the other columns as in a `typical` row.
component_lines <- function(fit, typical, covariate, range, trials, responses) {
  x <- seq(range[1], range[2], length.out = 60)
  grid <- take_rows(typical, rep(1, 60))
  grid[[covariate]] <- x
  fit <- choose_effects(fit, NA)
  # As one customer's rows, they could not vary in a covariate of the shares.
  table <- new_table(fit, grid, response = FALSE, anonymous = TRUE)
  if (!is.null(trials)) {
    table$trials[] <- max(trials)
  }
  draw_ids <- spaced_draws(fit, 1000)
  names <- in_order(response_titles(fit))
  stack_frames(seq_len(fit$spec$k), function(k) {
    values <- reduce_draws(fit, table, "mean", "interval", draw_ids, component = k, prob = 0.9)
    stack_frames(responses, function(j) {
      own <- lapply(values[3 * j - 2:0], `/`, max(trials, 1))
      own <- stats::setNames(own, c("y", "lower", "upper"))
      data.frame(x = x, own, class = as.character(k), response = names[j])
    })
  })
}

# Each column's median or, unless it is ordered, its commonest value. A value that occurs suits
# codes as well as numbers.
typical_row <- function(columns, weights) {
  weights <- weights %||% rep(1, nrow(columns))
  typical <- function(column) {
    x <- if (is.matrix(column)) column[, 1] else column
    if (is.character(x) || (is.factor(x) && !is.ordered(x))) {
      first <- match(x, x, incomparables = NA)
      return(take(column, which.max(totals_by(first, weights, length(x)))))
    }
    sorted <- order(x, na.last = NA)
    take(column, sorted[which(cumsum(weights[sorted]) >= sum(weights[sorted]) / 2)[1]])
  }
  new_frame(lapply(columns, typical), 1)
}
