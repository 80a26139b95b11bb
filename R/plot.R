#' Plot the data under the fitted components
#'
#' One response is drawn as a histogram, under each component's weighted distribution and their
#' total. A long thin tail is cut, as the caption then says. A binomial is drawn as a rate.
#'
#' With a numeric covariate, the rows are drawn against it in the colour of their likeliest class,
#' with the median and 90% interval of each component's mean. Other covariates are held at their
#' median or commonest value, which the caption gives.
#'
#' Several Gaussian or Student responses are drawn in pairs, up to the first five, with ellipses
#' that hold 90% of each component and, on the diagonal, its weighted density. Categorical responses
#' are drawn as each class's answer probabilities: yes-or-no items as by [class_profiles()]. Any
#' other set of responses gets a panel each. Of more than 5,000 rows, or 3,000 in pairs, only that
#' many are drawn. A model of choices is drawn as its coefficients.
#'
#' @param x A fit from [fit_mixture()] or its relatives.
#' @param covariate A string: the numeric column for the horizontal axis. `NULL` takes the first in
#'   the formula, and `NA` draws the histogram.
#' @param ... Must be empty.
#' @return A ggplot. For Japanese, see [mazeru_language].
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
  if (is_choice(x)) {
    if (!is.null(covariate)) {
      refuse("The plot of choices shows all coefficients, so leave out {.arg covariate}.")
    }
    return(plot_utilities(x) + plot_theme())
  }
  candidates <- numeric_covariates(x)
  covariate <- covariate %||% c(candidates, NA)[1]
  if (length(candidates) == 0 && !isTRUE(is.na(covariate))) {
    refuse("The formula has no numeric covariate, so leave out {.arg covariate}.")
  }
  if (has_only_yes_or_no(x)) {
    return(plot(class_profiles(x)))
  }
  plot <- if (identical(x$recipe$family, "categorical")) {
    plot_answers(x)
  } else if (has_plain_measurements(x)) {
    plot_pairs(x)
  } else if (isTRUE(is.na(covariate))) {
    plot_distribution(x)
  } else {
    plot_regression(x, check_choice(covariate, candidates))
  }
  plot + plot_theme()
}

has_only_yes_or_no <- function(fit) {
  answers <- fit$recipe$answers
  length(answers) > 0 && all(vapply(answers, function(levels) any(is_implied(levels)), TRUE))
}

# Whether the responses are several of one real family, with no covariates.
has_plain_measurements <- function(fit) {
  table <- fit$table
  all(
    ncol(table$y) > 1,
    identical(supports_of(families_in(fit$recipe)), "real"),
    is_plain(table$mean),
    length(c(table$dispersion, table$mean$offset)) == 0
  )
}

# What the axis of each response is called. A binomial is drawn as a rate.
response_titles <- function(fit) {
  names <- colnames(fit$table$y)
  if (any(fit$table$trials > 1)) phrase("%s / trials", names) else names
}

# At most `count` of the fitted input rows, evenly spaced.
spaced_rows <- function(fit, count) spaced(which(fit$table$frequency[fit$table$index] > 0), count)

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
