# What the model says of each class, averaged over the fitted covariates.

# A draws by classes matrix of each class's share of the units, with any zeros last. On large data
# it has fewer draws, down to `least`.
class_size_draws <- function(fit, least = 100) {
  table <- fit$table
  counts <- table$frequency
  if (!is.null(table$group)) {
    counts <- replace(0 * counts, unit_rows(table)[observation_rows(fit)], 1)
  }
  parts <- c("mixing", if (has_zero_class(fit)) "gates")
  read <- c("mixing", if (has_zero_class(fit)) fit$recipe$gates)
  fit <- keep_terms(fit, vapply(fit$recipe$grouped, function(term) term$part %in% read, TRUE))
  designs <- distinct_designs(table, c(parts, if (any(in_use(fit))) "bars"), counts)
  sizes <- averaged_draws(fit, designs, least, function(designs, draw_ids) {
    share <- proportions(designs$frequency)
    chances <- class_chances(fit, designs, draw_ids)
    sizes <- lapply(chances$weights, function(weight) (weight * (1 - chances$zero)) %*% share)
    do.call(cbind, c(sizes, if (has_zero_class(fit)) list(chances$zero %*% share)))
  })
  pmax(sizes, 0)
}

# For each response, a draws by classes matrix of its mean; for a binomial, its mean per trial.
class_mean_draws <- function(fit) {
  parts <- c("mean", "dispersion", "mixing", "gates", "trials", "bars")
  designs <- distinct_designs(fit$table, parts, fit$table$frequency)
  responses <- seq_len(ncol(designs$y))
  means <- averaged_draws(fit, designs, 100, function(designs, draw_ids) {
    counts <- designs$frequency
    chances <- class_chances(fit, designs, draw_ids)
    of_class <- function(weight, class) {
      # A class's predictions include the zero part, so only the divisor must leave it out.
      means <- draws_of(fit, designs, "mean", draw_ids, class, anew = TRUE)
      members <- (weight * (1 - chances$zero)) %*% (counts * (designs$trials %||% 1))
      totals <- lapply(responses, function(j) (weight * pick_response(means, fit, j)) %*% counts)
      do.call(cbind, totals) / c(members)
    }
    do.call(cbind, Map(of_class, chances$weights, seq_len(fit$spec$k)))
  })
  lapply(responses, function(j) {
    own <- means[, seq(j, ncol(means), length(responses)), drop = FALSE]
    cbind(own, if (has_zero_class(fit)) 0)
  })
}

# Draws by rows matrices: each component's weight, and the chance of the class of zeros.
class_chances <- function(fit, table, draw_ids) {
  draws <- function(...) draws_of(fit, table, draw_ids = draw_ids, ...)
  weight <- function(k) pick_response(draws("weight", component = k), fit, 1)
  list(
    weights = lapply(seq_len(fit$spec$k), weight),
    zero = if (has_zero_class(fit)) draws("structural") else 0
  )
}

# A table of the rows that differ in some `parts`, each with the sum of its `counts`.
distinct_designs <- function(table, parts, counts) {
  used <- which(counts > 0)
  table <- table_rows(table, used)
  distinct <- collapse_designs(table, parts, counts[used])
  table <- table_rows(table, distinct$first)
  table[c("group", "set")] <- NULL
  table$frequency <- distinct$frequency
  c(list(index = seq_along(distinct$first)), table)
}

# The draws of `average(designs, draw_ids)`, a mean over the rows. Of very many rows it takes a
# sample, and corrects it by all rows at the highest draw: the sample's error hardly changes from
# draw to draw, unless the rows have effects of their own.
averaged_draws <- function(fit, designs, least, average, size = 1e4) {
  over <- function(table) by_lots_of_draws(fit, table, least, function(ids) average(table, ids))
  if (length(designs$frequency) <= 3 * size || has_effects(fit)) {
    return(over(designs))
  }
  passed <- cumsum(designs$frequency) / sum(designs$frequency)
  rows <- findInterval((seq_len(size) - 0.5) / size, passed) + 1
  sample <- c(list(index = seq_len(size)), table_rows(designs, rows))
  sample$frequency[] <- 1
  highest <- which.max(fit$draws[, , "lp__"])
  sweep(over(sample), 2, c(average(designs, highest) - average(sample, highest)), `+`)
}

# Stacks the matrices that `make` returns for lots of draws, of which a large table gets fewer.
by_lots_of_draws <- function(fit, table, least, make) {
  size <- length(table$y) * fit$spec$k
  draw_ids <- spaced_draws(fit, least * max(1, 2e5 %/% size))
  do.call(rbind, lapply(unname(in_lots(draw_ids, size)), make))
}
