# How common each topic is, overall or along a covariate.

plot_prevalence <- function(fit, covariate, topics) {
  columns <- names(fit$prevalence$arguments$data)
  covariate <- covariate %||% c(columns, NA)[1]
  if (isTRUE(is.na(covariate))) {
    return(plot_average_shares(fit, topics))
  }
  if (length(columns) == 0) {
    refuse("The fit has no {.arg prevalence}, so leave out {.arg covariate}.")
  }
  covariate <- check_choice(covariate, columns)
  table <- prevalence_along(fit, covariate)
  table <- table[table$topic %in% topics, ]
  titles <- paste0(topic_label(fit, topics), "\n", top_words(fit, 2, topics))
  table$panel <- factor(table$topic, topics, titles)
  layers <- if (is.factor(table$value)) {
    list(
      ggplot2::geom_pointrange(size = 0.25),
      ggplot2::scale_x_discrete(guide = ggplot2::guide_axis(angle = 90))
    )
  } else {
    list(
      ggplot2::geom_ribbon(fill = bar_colour),
      ggplot2::geom_line(),
      ggplot2::guides(x = ggplot2::guide_axis(check.overlap = TRUE))
    )
  }
  mapping <- ggplot2::aes(.data$value, .data$estimate, ymin = .data$lower, ymax = .data$upper)
  ggplot2::ggplot(table, mapping) +
    layers +
    ggplot2::facet_wrap(ggplot2::vars(.data$panel), scales = "free_y") +
    ggplot2::scale_y_continuous(limits = c(0, NA), n.breaks = 4) +
    ggplot2::labs(x = covariate, y = phrase("Expected share, with 90% interval")) +
    stability_caption(fit, topics) +
    plot_theme()
}

# The expected shares if all documents had one `value` of the covariate, and their own of the rest.
prevalence_along <- function(fit, covariate) {
  data <- fit$prevalence$arguments$data
  if (is.matrix(data[[covariate]])) {
    refuse("{.field {covariate}} has several columns: use {.code predict(type = \"prevalence\")}.")
  }
  values <- sort(unique(data[[covariate]]))
  discrete <- has_levels(values) || length(values) < 3
  if (!discrete) {
    values <- spaced(values, 40)
  }
  rows <- if (ncol(data) > 1) spaced(seq_len(nrow(data)), 100) else 1
  grid <- take_rows(data, rep(rows, length(values)))
  grid[[covariate]] <- rep(values, each = length(rows))
  average <- function(shares) colMeans(array(shares, c(length(rows), length(values), ncol(shares))))
  k <- fit$model$topics
  data.frame(
    value = rep(if (discrete) in_order(as.character(values)) else values, each = k),
    topic = seq_len(k),
    expected_shares(fit, new_design(fit, grid), 0.9, average)
  )
}

plot_average_shares <- function(fit, topics) {
  labels <- paste0(topic_label(fit, topics), ": ", top_words(fit, 3, topics))
  table <- data.frame(
    topic = factor(labels, rev(labels)),
    share = colMeans(topic_means(fit)$theta)[topics]
  )
  ggplot2::ggplot(table, ggplot2::aes(.data$share, .data$topic)) +
    ggplot2::geom_col(fill = bar_colour, width = 0.7) +
    ggplot2::labs(x = phrase("Average share of a %s", plotted_nouns(fit)[["customer"]]), y = NULL) +
    stability_caption(fit, topics) +
    plot_theme()
}
