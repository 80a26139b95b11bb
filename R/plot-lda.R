#' Plot a topic model, or purchases before any fit
#'
#' @inheritParams fit_lda
#' @param x A fit from [fit_lda()].
#' @param type A string.
#' * `"topics"`: each topic's likeliest words, with 90% intervals.
#' * `"items"`: the probabilities of all words in their order, for up to 500.
#' * `"prevalence"`: each topic's average share or, with `prevalence`, its expected share along one
#'   covariate, averaged over the fitted values of the others. Intervals are 90%.
#' * `"customers"` or `"documents"`: some documents' topic shares, with 50% intervals.
#' * `"table"`: counts by document and word, for up to the 200 most frequent of each.
#' * `"counts"`: tokens per document and per word.
#' * `"elbo"`: the trace of a variational fit.
#'
#' `plot_purchases()` takes `"table"` and `"counts"`.
#' @param top A whole number: how many words to show for each topic; or `NULL` for 10, and for 5
#'   among more than 12 topics.
#' @param customers A vector of documents' ids, or `NULL` for the first six.
#' @param topics A vector of topics' numbers or names; or `NULL` for up to the first 24, or for
#'   `"items"` 12.
#' @param covariate A string: a column that `prevalence` uses; `NULL` for the first; or `NA` for the
#'   average shares.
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
plot.mazeru_lda <- function(
  x,
  type = "topics",
  ...,
  top = NULL,
  customers = NULL,
  topics = NULL,
  covariate = NULL
) {
  check_no_dots(...)
  x <- topic_fit(x)
  takes <- list(
    topics = c("top", "topics"),
    items = "topics",
    prevalence = c("topics", "covariate"),
    customers = "customers",
    documents = "customers"
  )
  check_choice(type, c(names(takes), "table", "counts", if (x$approximate) "elbo"))
  given <- Filter(Negate(is.null), mget(c("top", "customers", "topics", "covariate")))
  unused <- setdiff(names(given), takes[[type]])
  if (length(unused) > 0) {
    refuse("The plot {.val {type}} takes no {.arg {unused}}.")
  }
  switch(
    type,
    topics = plot_topics(x, top, chosen_topics(x, topics)),
    items = plot_items(x, chosen_topics(x, topics, 12)),
    prevalence = plot_prevalence(x, covariate, chosen_topics(x, topics)),
    customers = ,
    documents = plot_customers(x, customers %||% utils::head(x$customers)),
    table = plot_purchase_table(x$table, x),
    counts = plot_purchase_counts(x$table, x),
    elbo = plot_elbo(x$elbo)
  )
}

chosen_topics <- function(fit, topics, most = 24) {
  k <- fit$arguments$k
  if (is.null(topics) && k > most) {
    note("Showing the first {most} of {k} topics: choose others with {.arg topics}.")
  }
  if (is.character(topics) || is.factor(topics)) {
    ids <- as.character(topic_ids(fit))
    topics <- match(vapply(as.character(topics), check_choice, "", ids, "topics"), ids)
  }
  topics <- topics %||% seq_len(min(most, k))
  unique(check_indices(topics, k))
}

plot_elbo <- function(elbo) {
  ggplot2::ggplot(data.frame(x = seq_along(elbo), y = elbo), ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_line() +
    ggplot2::labs(x = phrase("Iteration"), y = "ELBO") +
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

# What a plot calls the rows, the columns and the things counted.
plotted_nouns <- function(x) {
  if (nouns_of(x)[["purchase"]] == "token") {
    c(customer = phrase("document"), item = phrase("word"), purchases = phrase("Tokens"))
  } else {
    c(customer = phrase("customer"), item = phrase("item"), purchases = phrase("Purchases"))
  }
}

topic_label <- function(fit, topics) {
  in_order(paste0(topic_titles(fit, phrase("Topic")), ifelse(is_unstable(fit), "*", ""))[topics])
}

stability_caption <- function(fit, topics) {
  ggplot2::labs(caption = if (any(is_unstable(fit)[topics])) phrase("* Differs between chains"))
}

# Few enough labels for a narrow panel.
few_breaks <- function(limits) Filter(function(x) x <= limits[2], pretty(limits, 2))

# Bars of the means of `variables`, with their central intervals, in a facet for each `panel`. With
# free `scales`, they lie on their side.
plot_bars <- function(fit, variables, bar, panel, prob, scales = "fixed", columns = NULL) {
  table <- data.frame(
    bar = bar,
    panel = panel,
    mean = fit$means[variables],
    central_intervals(fit, variables, prob)
  )
  mapping <- if (scales != "fixed") {
    ggplot2::aes(.data$mean, .data$bar, xmin = .data$lower, xmax = .data$upper)
  } else {
    ggplot2::aes(.data$bar, .data$mean, ymin = .data$lower, ymax = .data$upper)
  }
  ggplot2::ggplot(table, mapping) +
    ggplot2::geom_col(fill = bar_colour, width = 0.7) +
    ggplot2::geom_linerange() +
    ggplot2::facet_wrap(ggplot2::vars(.data$panel), scales = scales, ncol = columns) +
    plot_theme()
}

plot_topics <- function(fit, top, topics) {
  many <- length(topics) > 12
  top <- check_whole(top %||% if (many) 5 else 10, arg = "top")
  items <- top_items(topic_means(fit), top, topics = topics)
  topic <- topics[col(items)]
  # An item can rank in several topics, so the bars are places, labelled with the items.
  place <- factor(seq_along(items), rev(seq_along(items)))
  variables <- topic_places(fit)$phi[cbind(topic, c(items))]
  labels <- stats::setNames(id_text(fit$items[c(items)]), seq_along(items))
  plot_bars(fit, variables, place, topic_label(fit, topic), 0.9, "free_y") +
    ggplot2::scale_y_discrete(labels = labels) +
    ggplot2::scale_x_continuous(breaks = few_breaks, labels = as.character) +
    ggplot2::labs(x = phrase("Probability, with 90% interval"), y = fit$names[["item"]]) +
    stability_caption(fit, topics) +
    if (many) ggplot2::theme(axis.text = ggplot2::element_text(size = ggplot2::rel(0.7)))
}

plot_items <- function(fit, topics) {
  count <- length(fit$items)
  if (count > 500) {
    refuse("{with_commas(count)} {nouns_of(fit)[['item']]}s are too many: use {.val topics}.")
  }
  labels <- id_text(fit$items)
  topic <- rep(topics, count)
  item <- factor(rep(labels, each = length(topics)), labels)
  variables <- c(topic_places(fit)$phi[topics, ])
  columns <- ceiling(length(topics) / 6)
  plot_bars(fit, variables, item, topic_label(fit, topic), 0.5, columns = columns) +
    ggplot2::scale_x_discrete(
      breaks = labels[seq(1, count, ceiling(count * columns / 40))],
      guide = ggplot2::guide_axis(angle = 90)
    ) +
    ggplot2::scale_y_continuous(breaks = few_breaks) +
    ggplot2::labs(x = fit$names[["item"]], y = phrase("Probability, with 50% interval")) +
    stability_caption(fit, topics) +
    ggplot2::theme(panel.grid.major.x = ggplot2::element_blank())
}

plot_customers <- function(fit, customers) {
  if (length(customers) == 0) {
    refuse("{.arg customers} must name at least one.")
  }
  places <- match_ids(unique(customers), fit$customers)
  if (anyNA(places)) {
    unknown <- id_text(unique(customers)[is.na(places)])
    refuse("The fit has no {nouns_of(fit)[['customer']]} {.val {unknown}}.")
  }
  k <- fit$arguments$k
  topic <- in_order(rep(topic_ids(fit), each = length(places)))
  customer <- in_order(paste(fit$names[["customer"]], id_text(fit$customers[places])))
  columns <- if (k > 10) 1 + (k <= 24)
  angle <- if (is.null(fit$arguments$keywords)) 0 else 90
  plot_bars(fit, c(topic_places(fit)$theta[places, ]), topic, customer, 0.5, columns = columns) +
    ggplot2::scale_x_discrete(guide = ggplot2::guide_axis(angle = angle, check.overlap = TRUE)) +
    ggplot2::labs(x = phrase("Topic"), y = phrase("Share, with 50% interval"))
}
