#' Predictions from a topic model
#'
#' * `predict()` estimates the topic shares of the customers in `newdata` from their purchases
#'   there, with the topics as they were fitted. Items are matched by name. Unknown ones are left
#'   out with a message, and a customer with nothing left gets the prior mean. With `prevalence`,
#'   the covariates in `newdata`, or a dfm's docvars, set that prior.
#' * `lda_perplexity()` scores held-out customers by document completion: a random half of each
#'   basket sets the shares, and only the other half is scored, under the mean of `phi`. Lower is
#'   better; guessing among `n` items scores `n`.
#' * `log_lik()` and `posterior_predict()` have a column per input row, for one purchase by that
#'   row's customer, who must be in the fit. A matrix counts as its non-zero cells, row by row. A
#'   replicate is the item's id if the ids are numbers, and otherwise its position.
#'
#' @inheritParams posterior_predict.mazeru_mixture
#' @param object A fit from [fit_lda()].
#' @param newdata A matrix of counts with a row per customer, or a data frame with the fit's
#'   columns: for a fit to a matrix, `document`, `term` and `count`. Without the column of weights,
#'   each row is one purchase. `NULL` means the fitted data, which `lda_perplexity()` does not take.
#' @param type A string. `"shares"`: each customer's topic shares. `"topic"`: the `largest` topic,
#'   and the `distinctive` one, which adds most to the divergence of those shares from the average,
#'   and is not background.
#'   `"prevalence"`: the shares to expect from the covariates alone, which are all that `newdata`
#'   then needs.
#' @param prob A number between 0 and 1: the mass of the central interval of a prevalence.
#' @param weights A vector of counts, looked up in `newdata`; or `NULL` for the fit's own column.
#' @param ... Must be empty.
#' @return `predict()` returns a data frame of the customer's id and `topic_1` to `topic_k`, or
#'   the names of the `keywords`. For `"prevalence"` it has a row per input `row` and `topic`, with
#'   the covariates, the posterior mean `estimate`, `lower` and `upper`.
#'   `lda_perplexity()` returns one number. The others return a matrix with a row per draw.
#' @examples
#' training <- baskets$customer <= 60
#' fit <- fit_lda(item ~ customer, baskets[training, ], k = 4, method = "vb")
#' head(predict(fit, baskets[!training, ]))
#' lda_perplexity(fit, baskets[!training, ])
#' @export
predict.mazeru_lda <- function(
  object,
  newdata = NULL,
  type = "shares",
  ...,
  weights = NULL,
  prob = 0.9
) {
  check_no_dots(...)
  fit <- topic_fit(object)
  counts <- rlang::enquo(weights)
  by_covariates <- check_choice(type, c("shares", "topic", "prevalence")) == "prevalence"
  if (!rlang::quo_is_null(counts) && (is.null(newdata) || by_covariates)) {
    refuse("{.arg weights} are the counts of purchases or words in {.arg newdata}, which has none.")
  }
  if (by_covariates) {
    return(predict_prevalence(fit, newdata, check_probability(prob)))
  }
  if (!missing(prob)) {
    refuse("Only {.code type = \"prevalence\"} takes {.arg prob}. See {.fn tidy} for intervals.")
  }
  theta <- topic_means(fit)$theta
  averages <- colMeans(theta)
  ids <- fit$customers
  if (!is.null(newdata)) {
    new <- fold_in(fit, newdata, counts, perplexity = FALSE)
    ids <- new$ids
    theta <- t(matrix(new$values, ncol(theta)))
  }
  columns <- if (type == "topic") {
    best <- function(scores) topic_ids(fit)[max.col(scores, "first")]
    divergence <- theta * log(t(t(theta) / averages))
    divergence[, is_background(fit)] <- -1
    list(largest = best(theta), distinctive = best(divergence))
  } else {
    names <- with_keyword_names(fit, paste0("topic_", seq_along(averages)))
    stats::setNames(matrix_columns(theta), names)
  }
  new_frame(c(stats::setNames(list(ids), fit$names[["customer"]]), columns))
}

#' @rdname predict.mazeru_lda
#' @export
lda_perplexity <- function(object, newdata, weights = NULL) {
  fit <- topic_fit(object)
  if (missing(newdata) || is.null(newdata)) {
    refuse("{.arg newdata} is missing: perplexity scores held-out purchases.")
  }
  perplexity <- fold_in(fit, newdata, rlang::enquo(weights), perplexity = TRUE)$values
  if (is.nan(perplexity)) {
    refuse("{.arg newdata} has no purchases of the fit's items to score.")
  }
  perplexity
}

#' @rdname predict.mazeru_lda
#' @export
log_lik.mazeru_lda <- function(object, newdata = NULL, ndraws = NULL, draw_ids = NULL, ...) {
  check_no_dots(...)
  table <- known_pairs(object, newdata)
  log_lik_at(object, table, table$index, choose_draws(object, ndraws, draw_ids))
}

#' @rdname predict.mazeru_lda
#' @export
posterior_predict.mazeru_lda <- function(
  object,
  newdata = NULL,
  ndraws = NULL,
  draw_ids = NULL,
  ...
) {
  check_no_dots(...)
  table <- known_pairs(object, newdata, items = FALSE)
  item_replicates(object, table, table$index, choose_draws(object, ndraws, draw_ids))
}

#' @export
checked_cases.mazeru_lda <- function(fit, newdata, resp) {
  check_whole(resp %||% 1, max = 1, arg = "resp")
  table <- known_pairs(fit, newdata, na_action = "exclude")
  rows <- if (is.null(newdata)) observation_rows(fit) else which(!is.na(table$index))
  list(
    size = length(table$index),
    rows = rows,
    y = item_scores(fit)[table$item[table$index[rows]]],
    replicate = function(draw_ids, conditional, kept = rows) {
      if (check_flag(conditional)) {
        refuse("A topic model takes no {.arg conditional}: each customer has shares of their own.")
      }
      item_replicates(fit, table, table$index[kept], draw_ids)
    }
  )
}
