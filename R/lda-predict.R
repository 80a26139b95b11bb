#' Predictions from a topic model
#'
#' * `predict()` estimates the topic shares of the customers in `newdata` from their purchases
#'   there, with the topics as they were fitted. Items are matched by name. Unknown ones are left
#'   out with a message, and a customer with nothing left gets the prior mean.
#' * `lda_perplexity()` scores held-out customers by document completion: a random half of each
#'   basket sets the shares, and only the other half is scored, under the mean of `phi`. Lower is
#'   better; guessing among `n` items scores `n`.
#' * `log_lik()` and `posterior_predict()` have a column per input row, for one purchase by that
#'   row's customer, who must be in the fit. A matrix counts as its non-zero cells, row by row. A
#'   replicate is the item's id if the ids are numbers, and otherwise its position.
#'
#' @inheritParams posterior_predict.mazeru_mixture
#' @param object A fit from [fit_lda()].
#' @param newdata A data frame with the fit's columns, its weights' too if it has them; or a matrix
#'   of counts with a row per customer. `NULL` means the fitted data.
#' @param ... Must be empty.
#' @return `predict()` returns a data frame of the customer's id and `topic_1` to `topic_k`.
#'   `lda_perplexity()` returns one number. The others return a matrix with a row per draw.
#' @examples
#' training <- baskets$customer <= 60
#' fit <- fit_lda(item ~ customer, baskets[training, ], k = 4, method = "vb")
#' head(predict(fit, baskets[!training, ]))
#' lda_perplexity(fit, baskets[!training, ])
#' @export
predict.mazeru_lda <- function(object, newdata = NULL, ...) {
  check_no_dots(...)
  k <- check_fit(object)$arguments$k
  if (is.null(newdata)) {
    ids <- object$customers
    theta <- topic_means(object)$theta
  } else {
    purchases <- new_purchases(object, newdata)
    ids <- purchases$customers
    theta <- t(matrix(fold_in(object, purchases, topic_versions(object), perplexity = FALSE), k))
  }
  shares <- stats::setNames(matrix_columns(theta), paste0("topic_", seq_len(k)))
  new_frame(c(stats::setNames(list(ids), object$names[["customer"]]), shares))
}

#' @rdname predict.mazeru_lda
#' @export
lda_perplexity <- function(object, newdata) {
  check_fit(object, "mazeru_lda")
  if (missing(newdata) || is.null(newdata)) {
    refuse("{.arg newdata} is missing: perplexity scores held-out purchases.")
  }
  perplexity <- fold_in(
    object,
    new_purchases(object, newdata),
    topic_means(object)$phi,
    perplexity = TRUE
  )
  if (is.nan(perplexity)) {
    refuse("{.arg newdata} has no purchases of the fit's items to score.")
  }
  perplexity
}

# Up to 50 draws of phi, so that its uncertainty counts; its mean, if there are too few to average.
topic_versions <- function(fit) {
  draws <- reported_draws(fit)
  if (length(draws) < lda_defaults$many_draws) {
    return(topic_means(fit)$phi)
  }
  draws <- draws[seq(1, length(draws), length.out = 50)]
  fit$draws[c(outer((c(topic_places(fit)$phi) - 1) * draw_count(fit), draws, "+"))]
}

fold_in <- function(fit, purchases, phi, perplexity) {
  request <- list(phi = phi, seed = fit$sampling$seed, perplexity = perplexity)
  table <- c(pair_table(purchases), fit$table[c("alpha", "beta")])
  ask_core(fit, core_lda_fold_in, table, request, label = "Reading baskets")
}

# `newdata` as purchases of the fit's items. With `items = FALSE`, only the customers are read.
new_purchases <- function(fit, newdata, items = TRUE) {
  purchases <- if (is_count_matrix(newdata)) {
    matrix_purchases(newdata)
  } else {
    new_frame_purchases(fit, as_newdata(newdata, fit), items)
  }
  if (!purchases$named && length(purchases$items) != length(fit$items)) {
    refuse("{.arg newdata} has no column names, so it needs the fit's {length(fit$items)} columns.")
  }
  if (!items) {
    purchases$item[] <- 1L
    return(purchases)
  }
  purchases <- recode_items(purchases, fit$items)
  if (length(purchases$unknown) > 0) {
    unknown <- id_text(purchases$unknown)
    note(
      "Left out {length(unknown)} unknown item{?s}, not in the fit:
       {.val {utils::head(unknown, 10)}}."
    )
  }
  purchases
}

new_frame_purchases <- function(fit, newdata, items) {
  arguments <- fit$arguments
  # A fit to a matrix reads the columns that `augment()` gives it.
  if (is.null(arguments$formula)) {
    arguments$formula <- term ~ document
    arguments$weights_expression <- quote(count)
  }
  variables <- purchase_variables(arguments$formula)
  if (!items) {
    variables$item <- variables$customer
  }
  env <- formula_env(arguments$captured)
  counts <- arguments$weights_expression
  weights <- if (!is.null(counts) && all(looked_up(counts)$values %in% names(newdata))) {
    check_weights(evaluate(counts, newdata, env), nrow(newdata), deparse1(counts))
  }
  used <- unlist(lapply(variables, function(x) looked_up(x)$values))
  columns <- required_columns(newdata, intersect(used, names(arguments$data) %||% fit$names))
  frame_purchases(variables, plain_columns(columns, nrow(newdata)), weights, env)
}

# The pairs of the fitted data or of `newdata`, with the fit's own numbers for the customers.
known_pairs <- function(fit, newdata, items = TRUE, ...) {
  if (is.null(newdata)) {
    return(table_for(fit, NULL, ...))
  }
  purchases <- new_purchases(check_fit(fit), newdata, items)
  places <- match_ids(purchases$customers, fit$customers)
  strangers <- id_text(purchases$customers[intersect(which(is.na(places)), purchases$customer)])
  if (length(strangers) > 0) {
    refuse(c(
      "The fit has no topic shares for {.val {utils::head(strangers, 5)}} in
       {.field {fit$names[['customer']]}}.",
      i = "For new customers, use {.fn predict} or {.fn lda_perplexity}."
    ))
  }
  purchases$customer <- places[purchases$customer]
  purchases$customers <- fit$customers
  c(pair_table(purchases), fit$table[c("alpha", "beta")])
}

evaluate_pairs <- function(fit, table, draw_ids, ...) {
  request <- list(draws = fit$draws, count = draw_count(fit), draw_ids = draw_ids, ...)
  ask_core(fit, core_lda_draws, table, request)
}

# A matrix of draws by `rows` of the table: the log likelihood, or replicates if there is a seed.
pair_draws <- function(fit, table, rows, draw_ids, seed = NULL) {
  check_result_size(length(draw_ids), length(rows))
  for (name in c("customer", "item", "frequency")) {
    table[[name]] <- table[[name]][stats::na.omit(rows)]
  }
  table$frequency[] <- 1
  values <- evaluate_pairs(fit, table, draw_ids, seed = seed)
  dim(values) <- c(length(draw_ids), length(table$item))
  if (anyNA(rows)) {
    values[, ifelse(is.na(rows), NA_integer_, cumsum(!is.na(rows))), drop = FALSE]
  } else {
    values
  }
}

item_scores <- function(fit) {
  if (is.numeric(fit$items)) as.double(fit$items) else as.double(seq_along(fit$items))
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

item_replicates <- function(fit, table, rows, draw_ids) {
  items <- pair_draws(fit, table, rows, draw_ids, random_seed())
  if (!identical(item_scores(fit), as.double(seq_along(fit$items)))) {
    items[] <- item_scores(fit)[items]
  }
  items
}
