# What all plots share.

plot_theme <- function() {
  ggplot2::theme_minimal(base_family = ggplot2::theme_get()$text$family) +
    ggplot2::theme(
      panel.grid.minor = ggplot2::element_blank(),
      strip.placement = "outside",
      plot.caption = ggplot2::element_text(colour = "grey35", hjust = 0)
    )
}

bar_colour <- "#9ECAE1"

# One colour per class, told apart with any colour vision.
class_colours <- function(k) {
  okabe_ito <- c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
  if (k <= 6) okabe_ito[seq_len(k)] else grDevices::hcl.colors(k, "Dark 3")
}

other_colours <- c(zeros = "grey45", ones = "grey20", total = "black")

class_scale <- function(fit, aesthetics = "colour") {
  k <- fit$spec$k
  values <- c(stats::setNames(class_colours(k), seq_len(k)), other_colours)
  labels <- c(class_names(fit), phrase("zeros"), phrase("ones"), phrase("total"))
  list(
    ggplot2::scale_colour_manual(
      values = values,
      aesthetics = aesthetics,
      limits = function(x) intersect(names(values), x),
      labels = function(x) labels[match(x, names(values))]
    ),
    # As labels, and not the scale's name, so that users can replace them.
    do.call(ggplot2::labs, lapply(stats::setNames(nm = aesthetics), function(name) phrase("Class")))
  )
}

# Sentences below a plot, each on lines of its own.
caption <- function(remarks) {
  if (length(remarks) > 0) ggplot2::labs(caption = paste(strwrap(remarks, 90), collapse = "\n"))
}

in_order <- function(x) factor(x, unique(x))
