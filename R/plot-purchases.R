# The purchases themselves, with or without a fit.

# `ids` has the `customers`, the `items` and their columns' `names`.
plot_purchase_table <- function(table, ids) {
  axis <- function(codes, ids) {
    shown <- sort(largest(totals_by(codes, table$frequency, length(ids)), min(200, length(ids))))
    labels <- id_text(ids[shown])
    list(
      values = factor(codes, shown, labels),
      breaks = labels[seq(1, length(labels), ceiling(length(labels) / 40))]
    )
  }
  across <- axis(table$item, ids$items)
  down <- axis(table$customer, ids$customers)
  cells <- stats::na.omit(data.frame(
    item = across$values,
    customer = down$values,
    count = table$frequency
  ))
  ggplot2::ggplot(
    cells[cells$count > 0, ],
    ggplot2::aes(.data$item, .data$customer, fill = .data$count)
  ) +
    ggplot2::geom_tile() +
    ggplot2::scale_x_discrete(
      drop = FALSE,
      breaks = across$breaks,
      guide = ggplot2::guide_axis(angle = 90)
    ) +
    ggplot2::scale_y_discrete(
      drop = FALSE,
      breaks = down$breaks,
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::labs(fill = plotted_nouns(ids)[["purchases"]]) +
    ggplot2::scale_fill_gradient(low = "#C6DBEF", high = "#08306B") +
    ggplot2::labs(x = ids$names[["item"]], y = ids$names[["customer"]]) +
    plot_theme() +
    ggplot2::theme(panel.grid = ggplot2::element_blank())
}

plot_purchase_counts <- function(table, ids) {
  sizes <- c(length(ids$customers), length(ids$items))
  sides <- phrase("%s per %s", plotted_nouns(ids)[["purchases"]], ids$names[c("customer", "item")])
  totals <- data.frame(
    side = in_order(rep(sides, sizes)),
    total = c(
      totals_by(table$customer, table$frequency, sizes[1]),
      totals_by(table$item, table$frequency, sizes[2])
    )
  )
  ggplot2::ggplot(totals, ggplot2::aes(.data$total)) +
    ggplot2::geom_histogram(
      binwidth = function(x) ceiling((max(x) + 1) / 25),
      boundary = -0.5,
      fill = bar_colour,
      colour = "white"
    ) +
    ggplot2::facet_wrap(ggplot2::vars(.data$side), scales = "free") +
    ggplot2::labs(x = NULL, y = phrase("How many")) +
    plot_theme()
}
