#' Topics and customers as tidy data
#'
#' @param x A fit from [fit_lda()].
#' @param matrix A string: `"beta"` for each topic's item probabilities, which are `phi` in the
#'   draws; or `"gamma"` for each customer's topic shares, `theta`. The names are tidytext's.
#' @param conf.level A number between 0 and 1: the mass of the central interval.
#' @param conf.int `FALSE` to leave out the interval.
#' @param ... Must be empty.
#' @return A data frame of `topic`, `term` and `beta`, or of `document`, `topic` and `gamma`, with
#'   `conf.low` and `conf.high`. Ids are as they were given. With `keywords`, `topic` is a factor
#'   of the topics' names. On a large corpus the intervals take some seconds, and the rest none.
#' @examples
#' fit <- fit_lda(item ~ customer, baskets, k = 4, method = "vb")
#' head(tidy(fit, matrix = "beta"))
#' @export
tidy.mazeru_lda <- function(x, matrix = "beta", conf.level = 0.9, ..., conf.int = TRUE) { # nolint
  check_no_dots(...)
  k <- check_fit(x)$arguments$k
  if (check_choice(matrix, c("beta", "gamma")) == "beta") {
    variables <- c(topic_places(x)$phi)
    table <- list(topic = rep_len(topic_ids(x), length(variables)), term = rep(x$items, each = k))
  } else {
    variables <- c(topic_places(x)$theta)
    table <- list(
      document = rep(x$customers, k),
      topic = rep(topic_ids(x), each = length(x$customers))
    )
  }
  table[[matrix]] <- x$means[variables]
  new_frame(c(table, interval_columns(x, variables, conf.int, conf.level)))
}

#' @rdname augment.mazeru_mixture
#' @export
augment.mazeru_lda <- function(x, data = NULL, newdata = NULL, ...) {
  check_no_dots(...)
  check_one_source(data, newdata)
  # The cells of a matrix are known by their ids, and not by their places.
  if (is_count_matrix(data) || is.null(check_fit(x)$arguments$data)) {
    newdata <- newdata %||% data
    data <- NULL
  }
  table <- known_pairs(x, newdata, na_action = "exclude")
  rows <- if (is_count_matrix(newdata)) {
    cell_frame(matrix_purchases(newdata))
  } else if (is.null(newdata %||% x$arguments$data)) {
    cell_frame(x$arguments$cells)
  } else {
    augmented_rows(x, data, newdata)
  }
  means <- topic_means(x)
  best <- list(topic = integer(length(table$item)), weight = rep(-1, length(table$item)))
  for (topic in seq_len(x$arguments$k)) {
    weight <- means$theta[table$customer, topic] * means$phi[topic, table$item]
    best <- list(
      topic = replace(best$topic, weight > best$weight, topic),
      weight = pmax(weight, best$weight)
    )
  }
  rows$.topic <- topic_ids(x)[best$topic[table$index]]
  rows
}
