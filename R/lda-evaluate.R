# Asks the core about a topic model.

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

item_replicates <- function(fit, table, rows, draw_ids) {
  items <- pair_draws(fit, table, rows, draw_ids, random_seed())
  if (!identical(item_scores(fit), as.double(seq_along(fit$items)))) {
    items[] <- item_scores(fit)[items]
  }
  items
}

fold_in <- function(fit, purchases, phi, perplexity) {
  request <- list(phi = phi, seed = fit$sampling$seed, perplexity = perplexity)
  table <- c(pair_table(purchases), fit$table[c("alpha", "beta")])
  ask_core(fit, core_lda_fold_in, table, request, label = "Reading baskets")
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

held_out_perplexity <- function(fit) {
  table <- fit$table
  held <- withr::with_seed(
    fit$sampling$seed,
    stats::rbinom(length(table$frequency), table$frequency, 0.2),
    .rng_kind = "Mersenne-Twister"
  )
  if (sum(held) == 0 || all(held == table$frequency)) {
    refuse("There are too few purchases to hold some out.")
  }
  table$frequency <- table$frequency - held
  training <- sample_topics(fit$arguments, fit, table, sampling_settings(fit$arguments))
  draws <- reported_draws(training)
  log_lik <- if (length(draws) >= lda_defaults$many_draws) {
    evaluate_pairs(training, table, draws, reduction = "waic")[c(TRUE, FALSE)]
  } else {
    training$draws <- training$means
    training$sampling[c("chains", "iter_sampling")] <- 1L
    evaluate_pairs(training, table, 1L)
  }
  exp(-sum(held * log_lik) / sum(held))
}

#' @export
log_lik_at.mazeru_lda <- function(fit, table, rows, draw_ids) pair_draws(fit, table, rows, draw_ids)

#' @export
pointwise.mazeru_lda <- function(fit, reduction) {
  values <- evaluate_pairs(
    fit,
    fit$table,
    choose_draws(fit),
    reduction = reduction,
    iterations = fit$sampling$iter_sampling
  )
  matrix_columns(matrix(values, length(fit$table$item), byrow = TRUE))
}
