#' Plot the random effects
#'
#' Each level's effect with its central interval, in the order of the first coefficient. Levels are
#' named if there are at most 40. Of more than 1,000, only that many are drawn.
#'
#' @param object A fit with a term such as `(1 | id)`.
#' @param factor A string: the name of the factor, or `NULL` for the first.
#' @param prob A number between 0 and 1: the mass of the intervals.
#' @return A ggplot.
#' @seealso [ranef.mazeru_mixture()]
#' @examples
#' fit <- fit_mixture(weight ~ Time + (Time | Chick), ChickWeight, k = 1, family = "gaussian")
#' plot_effects(fit)
#' @export
plot_effects <- function(object, factor = NULL, prob = 0.9) {
  factors <- term_factors(check_has_effects(object))
  factor <- check_choice(factor %||% factors[1], unique(factors), "factor")
  labels <- effect_labels(object)[factors == factor]
  shown <- spaced(seq_along(labels[[1]]$levels), 1000)
  levels <- lapply(factors, function(own) if (own == factor) shown else integer())
  draws <- reported_effects(object, levels, spaced_draws(object, 1000))[factors == factor]
  table <- new_frame(column_intervals(do.call(cbind, draws), check_probability(prob)))
  table$rank <- rank(table$estimate[seq_along(shown)], ties.method = "first")
  coefficients <- unlist(lapply(labels, coefficient_names))
  table$coefficient <- in_order(rep(coefficients, each = length(shown)))
  named <- length(shown) <= 40
  ggplot2::ggplot(table, ggplot2::aes(.data$estimate, .data$rank)) +
    ggplot2::geom_vline(xintercept = 0, colour = "grey60") +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$lower, xmax = .data$upper),
      colour = bar_colour,
      linewidth = if (named) 1 else 0.4
    ) +
    ggplot2::geom_point(size = if (named) 1.5 else 0.5, colour = class_colours(1)) +
    ggplot2::scale_y_continuous(
      breaks = if (named) table$rank[seq_along(shown)],
      labels = if (named) labels[[1]]$levels[shown]
    ) +
    ggplot2::facet_wrap(ggplot2::vars(.data$coefficient), scales = "free_x") +
    ggplot2::labs(x = phrase("Effect"), y = factor) +
    plot_theme()
}

# The coefficients of a model of choices, class beside class.
plot_utilities <- function(fit) {
  variables <- cbind(variable_labels(fit), parameter_summary(fit))
  variables <- variables[variables$base %in% paste0("b_", colnames(fit$table$mean$x)), ]
  variables$name <- in_order(sub("^b_", "", variables$base))
  variables$class <- ifelse(is.na(variables$component), "total", as.character(variables$component))
  ggplot2::ggplot(variables, ggplot2::aes(.data$median, .data$name, colour = .data$class)) +
    ggplot2::geom_vline(xintercept = 0, colour = "grey60") +
    ggplot2::geom_pointrange(
      ggplot2::aes(xmin = .data$q5, xmax = .data$q95),
      position = ggplot2::position_dodge(0.6),
      size = 0.3,
      show.legend = fit$spec$k > 1
    ) +
    ggplot2::scale_y_discrete(limits = rev) +
    class_scale(fit) +
    ggplot2::labs(x = phrase("Utility, with its 90% interval"), y = NULL)
}
