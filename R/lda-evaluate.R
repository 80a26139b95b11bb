# Asks the core about a topic model.

# A matrix of draws by `rows` of the table: the log likelihood, or replicates if there is a seed.
pair_draws <- function(fit, table, rows, draw_ids, seed = NULL) {
  check_result_size(length(draw_ids), length(rows))
  for (name in c("customer", "item", "frequency")) {
    table[[name]] <- table[[name]][stats::na.omit(rows)]
  }
  table$frequency[] <- 1
  values <- ask_topic_core(fit, core_lda_draws, table, draw_ids, seed = seed)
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

item_replicates <- function(fit, table, rows, draw_ids) {
  items <- pair_draws(fit, table, rows, draw_ids, random_seed())
  if (!identical(item_scores(fit), as.double(seq_along(fit$items)))) {
    items[] <- item_scores(fit)[items]
  }
  items
}

# The `ids` of the customers in `newdata`, and the `values` that the core finds for them.
fold_in <- function(fit, newdata, counts, perplexity) {
  purchases <- new_purchases(fit, newdata, counts = counts)
  request <- list(
    phi = if (perplexity) topic_means(fit)$phi else topic_versions(fit),
    alpha = t(new_alpha(fit, newdata, purchases)),
    seed = fit$sampling$seed,
    perplexity = perplexity
  )
  table <- pair_table(purchases)
  values <- ask_core(fit, core_lda_fold_in, table, fit$model, request, label = "Reading new data")
  list(ids = purchases$customers, values = values)
}

# In a small corpus, 50 draws of `phi`, so that its uncertainty counts; otherwise its mean.
topic_versions <- function(fit) {
  if (length(fit$means) > 8000 || draw_count(fit) < 400 || pools_unlike_topics(fit)) {
    return(topic_means(fit)$phi)
  }
  t(matrix(made_variables(fit, topic_places(fit)$phi, draw_ids = spaced_draws(fit, 50)), 50))
}

#' @export
log_lik_at.mazeru_lda <- function(fit, table, rows, draw_ids) pair_draws(fit, table, rows, draw_ids)

#' @export
pointwise.mazeru_lda <- function(fit, reduction) {
  values <- ask_topic_core(
    fit,
    core_lda_draws,
    fit$table,
    choose_draws(fit),
    reduction = reduction,
    iterations = fit$sampling$iter_sampling
  )
  matrix_columns(matrix(values, length(fit$table$item), byrow = TRUE))
}
