# A line per class across the variables of `class_profiles()`.

#' @rdname class_profiles
#' @export
plot.mazeru_profiles <- function(x, ...) {
  check_no_dots(...)
  required_columns(x, c("class", "variable", "level", "estimate", "lower", "upper"), "x")
  is_size <- x$variable == size_label & is.na(x$level)
  if (all(is_size)) {
    refuse("{.arg x} has no rows to draw but the sizes.")
  }
  rows <- placed_profiles(as.data.frame(x)[!is_size, ], attr(x, "scales"))
  items <- rows[!duplicated(rows$place), ]
  rows <- rows[!is.na(rows$estimate), ]
  panels <- levels(rows$panel)
  labelled <- rows[!is.na(rows$value), ]
  # The values stand in a column of their own, where no line crosses them.
  ends <- range(0, labelled$lower, labelled$upper)
  margin <- ends[2] + 0.25 * diff(ends)
  ggplot2::ggplot(rows, ggplot2::aes(.data$estimate, .data$y, colour = .data$class)) +
    ggplot2::geom_blank(ggplot2::aes(.data$origin, .data$place + 0.5)) +
    ggplot2::geom_blank(ggplot2::aes(.data$origin, .data$place - 0.5)) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$lower, xmax = .data$upper),
      alpha = 0.3,
      linewidth = 1.6,
      show.legend = FALSE
    ) +
    ggplot2::geom_path(data = rows[rows$joined, ], linewidth = 0.7) +
    ggplot2::geom_point(size = 2.2) +
    ggplot2::geom_text(
      ggplot2::aes(margin, label = .data$value),
      labelled,
      hjust = 1,
      size = 3.2,
      show.legend = FALSE
    ) +
    ggplot2::scale_y_continuous(breaks = items$place, labels = items$item, expand = c(0, 0)) +
    sized_class_scale(x$class, x[is_size, ]) +
    (if (length(panels) > 1) {
      ggplot2::facet_wrap(ggplot2::vars(.data$panel), scales = "free", strip.position = "bottom")
    }) +
    ggplot2::labs(x = if (length(panels) == 1) panels, y = NULL, colour = phrase("Class")) +
    plot_theme() +
    ggplot2::theme(
      legend.position = "top",
      axis.text = ggplot2::element_text(size = 10),
      strip.text = ggplot2::element_text(size = 11)
    )
}

# The rows with their `panel`, their `item` and its `place`, on the scale on which they are drawn.
placed_profiles <- function(rows, scales) {
  rows <- rows[order(in_order(is.na(rows$level))), ]
  share <- !is.na(rows$level)
  levels <- stats::ave(rows$level, rows$variable, FUN = function(x) length(unique(x)))
  rows$item <- answer_label(rows$variable, rows$level, levels == "1")
  rows$place <- -as.integer(in_order(rows$item))
  rows$class <- as.factor(rows$class)
  scale <- if (!is.null(scales)) scales[match(rows$variable[!share], scales$variable), ]
  standardised <- !share & are_unlike(scale)
  # Classes are set apart within an item, and further where each has a label.
  offset <- (as.integer(rows$class) - 0.5) / nlevels(rows$class) - 0.5
  rows$y <- rows$place - offset * ifelse(standardised, 0.6, 0.35)
  values <- c("estimate", "lower", "upper")
  rows$value <- NA_character_
  if (any(standardised)) {
    shown <- format_estimates(rows$estimate[!share], scale$spread, 3)
    rows$value[!share] <- prettyNum(shown, big.mark = ",", preserve.width = "none")
    spread <- replace(scale$spread, scale$spread == 0, 1)
    rows[!share, values] <- (rows[!share, values] - scale$centre) / spread
  }
  rows[share, values] <- 100 * rows[share, values]
  rows$origin <- ifelse(share, 0, stats::median(rows$estimate[!share], na.rm = TRUE))
  means <- if (any(standardised)) phrase("Mean (SDs from average)") else phrase("Mean")
  rows$panel <- in_order(ifelse(share, phrase("Share of the class (%)"), means))
  rows$joined <- stats::ave(rows$place, rows$panel, FUN = function(x) length(unique(x))) > 1
  rows[order(-rows$place), ]
}

# Whether variables with these centres and spreads would squash each other on one axis.
are_unlike <- function(scale) {
  NROW(scale) > 0 &&
    !anyNA(scale) &&
    max(scale$spread, diff(range(scale$centre)) / 2) > 3 * min(scale$spread)
}

# The classes keep the colours that they have in the fit's own plot.
sized_class_scale <- function(classes, sizes) {
  names <- levels(as.factor(classes))
  zero <- names == "zero" & seq_along(names) == length(names)
  size <- sizes$estimate[match(names, sizes$class)]
  colours <- c(class_colours(sum(!zero)), if (any(zero)) other_colours[["zeros"]])
  labels <- replace(names, zero, phrase("zero"))
  labels <- ifelse(is.na(size), labels, paste0(labels, " (", percent(size), ")"))
  ggplot2::scale_colour_manual(
    values = stats::setNames(colours, names),
    labels = stats::setNames(labels, names)
  )
}
