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
  share <- proportions(designs$frequency)
  by_lots_of_draws(fit, designs, least, function(draw_ids) {
    chances <- class_chances(fit, designs, draw_ids)
    sizes <- lapply(chances$weights, function(weight) (weight * (1 - chances$zero)) %*% share)
    do.call(cbind, c(sizes, if (has_zero_class(fit)) list(chances$zero %*% share)))
  })
}

# For each response, a draws by classes matrix of its mean; for a binomial, its mean per trial.
class_mean_draws <- function(fit) {
  parts <- c("mean", "dispersion", "mixing", "gates", "trials", "bars")
  designs <- distinct_designs(fit$table, parts, fit$table$frequency)
  responses <- seq_len(ncol(designs$y))
  counts <- designs$frequency
  means <- by_lots_of_draws(fit, designs, 100, function(draw_ids) {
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

# Stacks the matrices that `make` returns for lots of draws, of which a large table gets fewer.
by_lots_of_draws <- function(fit, table, least, make) {
  size <- length(table$y) * fit$spec$k
  draw_ids <- spaced_draws(fit, least * max(1, 2e5 %/% size))
  do.call(rbind, lapply(unname(in_lots(draw_ids, size)), make))
}
