#' Plot a topic model, or purchases before any fit
#'
#' @inheritParams fit_lda
#' @param x A fit from [fit_lda()].
#' @param type A string. `"topics"`: each topic's likeliest items, with 90% intervals.
#'   `"customers"`: some customers' topic shares, with 50% intervals. `"table"`: purchases by
#'   customer and item, for up to the 200 most frequent of each. `"counts"`: purchases per customer
#'   and per item. `"elbo"`: the trace of a variational fit. `plot_purchases()` takes `"table"` and
#'   `"counts"`.
#' @param top A whole number: how many items to show for each topic.
#' @param customers A vector of customers' ids, or `NULL` for the first six.
#' @param topics A vector of topic numbers, or `NULL` for up to the first twelve.
#' @param ... Must be empty.
#' @return A ggplot.
#' @examples
#' plot_purchases(item ~ customer, baskets, type = "counts")
#' \donttest{
#' fit <- fit_lda(item ~ customer, baskets, k = 4)
#' plot(fit, "topics")
#' plot(fit, "customers", customers = c(1, 50))
#' }
#' @export
plot.mazeru_lda <- function(x, type = "topics", ..., top = 10, customers = NULL, topics = NULL) {
  check_no_dots(...)
  check_fit(x)
  check_choice(type, c("topics", "customers", "table", "counts", if (x$approximate) "elbo"))
  given <- c(top = !missing(top), topics = !is.null(topics), customers = !is.null(customers))
  unused <- names(which(given & c("topics", "topics", "customers") != type))
  if (length(unused) > 0) {
    refuse("The plot {.val {type}} takes no {.arg {unused}}.")
  }
  switch(
    type,
    topics = plot_topics(x, check_whole(top), topics %||% seq_len(min(12, x$arguments$k))),
    customers = plot_customers(x, customers %||% utils::head(x$customers)),
    table = plot_purchase_table(x$table, x),
    counts = plot_purchase_counts(x$table, x),
    elbo = plot_elbo(x$elbo)
  )
}

plot_elbo <- function(elbo) {
  ggplot2::ggplot(data.frame(x = seq_along(elbo), y = elbo), ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_line() +
    ggplot2::labs(x = "Iteration", y = "ELBO") +
    plot_theme()
}

#' @rdname plot.mazeru_lda
#' @export
plot_purchases <- function(formula, data = NULL, type = "table", items = NULL, weights = NULL) {
  draw <- switch(
    check_choice(type, c("table", "counts")),
    table = plot_purchase_table,
    counts = plot_purchase_counts
  )
  read <- read_purchases(purchase_arguments(environment()))
  draw(read$table, read$purchases)
}

topic_label <- function(fit, topics) {
  in_order(paste0("Topic ", topics, ifelse(topics %in% unshared_topics(fit), " (not shared)", "")))
}

# Bars of the means of `variables`, with their central intervals, in a facet for each `panel`.
plot_bars <- function(fit, variables, bar, panel, prob, horizontal = FALSE) {
  table <- data.frame(
    bar = bar,
    panel = panel,
    mean = fit$means[variables],
    central_intervals(fit, variables, prob)
  )
  mapping <- if (horizontal) {
    ggplot2::aes(.data$mean, .data$bar, xmin = .data$lower, xmax = .data$upper)
  } else {
    ggplot2::aes(.data$bar, .data$mean, ymin = .data$lower, ymax = .data$upper)
  }
  ggplot2::ggplot(table, mapping) +
    ggplot2::geom_col(fill = bar_colour, width = 0.7) +
    ggplot2::geom_linerange() +
    ggplot2::facet_wrap(
      ggplot2::vars(.data$panel),
      scales = if (horizontal) "free_y" else "fixed"
    ) +
    plot_theme()
}

plot_topics <- function(fit, top, topics) {
  topics <- unique(check_indices(topics, fit$arguments$k))
  phi <- topic_means(fit)$phi
  top <- min(top, ncol(phi))
  topic <- rep(topics, each = top)
  item <- c(vapply(topics, function(topic) largest(phi[topic, ], top), integer(top)))
  # An item can rank in several topics, so the bars are places, labelled with the items.
  place <- factor(seq_along(item), rev(seq_along(item)))
  variables <- topic_places(fit)$phi[cbind(topic, item)]
  plot_bars(fit, variables, place, topic_label(fit, topic), 0.9, horizontal = TRUE) +
    ggplot2::scale_y_discrete(labels = stats::setNames(id_text(fit$items[item]), seq_along(item))) +
    ggplot2::labs(x = "Probability, with 90% interval", y = fit$names[["item"]])
}

plot_customers <- function(fit, customers) {
  if (length(customers) == 0) {
    refuse("{.arg customers} must name at least one.")
  }
  places <- match_ids(unique(customers), fit$customers)
  if (anyNA(places)) {
    refuse("The fit has no customer {.val {id_text(unique(customers)[is.na(places)])}}.")
  }
  topic <- factor(rep(seq_len(fit$arguments$k), each = length(places)))
  customer <- in_order(paste(fit$names[["customer"]], id_text(fit$customers[places])))
  plot_bars(fit, c(topic_places(fit)$theta[places, ]), topic, customer, 0.5) +
    ggplot2::labs(x = "Topic", y = "Share, with 50% interval")
}

lda_graph <- function(fit) {
  list(
    nodes = rbind(
      node("alpha", 0, 0, "theta", kind = "fixed"),
      node("theta", 1.6, 0, "z", "customers"),
      node("z", 3.2, 0, "y", c("customers", "purchases"), "hidden"),
      node("y", 4.7, 0, NA, c("customers", "purchases"), "observed", fit$names[["item"]]),
      node("phi", 6.9, 0, "y", "topics"),
      node("beta", 8.5, 0, "phi", kind = "fixed")
    ),
    plates = c(
      purchases = "purchases",
      customers = counted(length(fit$customers), "customer"),
      topics = counted(fit$arguments$k, "topic")
    )
  )
}
