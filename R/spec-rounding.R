# How coarsely a continuous response was recorded, judged from where most of its tied rows lie.

# The step of the rounding, or NULL if no value is tied.
rounding_gap <- function(y, frequency) {
  order <- order(y)
  # Arithmetic leaves equal values a rounding error apart.
  first <- c(TRUE, diff(y[order]) > 1e-12 * max(abs(y)))
  values <- y[order][first]
  counts <- diff(c(0, cumsum(rep_len(frequency, length(y))[order])[c(first[-1], TRUE)]))
  if (length(values) > 1 && any(counts > 1)) {
    heaping_step(values, counts, signif(step_between_ties(values, counts), 9))
  }
}

# Three quarters of the tied rows have a neighbour this close. A value that is far rarer, such as an
# imputed one, is no neighbour.
step_between_ties <- function(values, counts) {
  gaps <- rep(Inf, length(values))
  size <- ceiling(log2(counts))
  for (class in unique(size[counts > 1])) {
    own <- which(size == class)
    peers <- c(-Inf, values[counts >= 2^class / 32], Inf)
    place <- findInterval(values[own], peers)
    gaps[own] <- pmin(values[own] - peers[place - 1], peers[place + 1] - values[own])
  }
  tied <- which(is.finite(gaps))
  if (length(tied) == 0) {
    # A lone heap shows no grid, so the step is the spacing of the values about it.
    distances <- sort(abs(values - values[which.max(counts)]))[-1]
    return(distances[min(length(distances), ceiling(max(counts) / 32))])
  }
  tied <- tied[order(gaps[tied])]
  gaps[tied][which(cumsum(counts[tied]) >= 0.75 * sum(counts[tied]))[1]]
}

# A coarser step if some of the rows were heaped on round multiples of `step`. Such values stand
# out from those beside them, and unlike narrow clusters they have rows all the way between them.
heaping_step <- function(values, counts, step) {
  places <- round(values / step)
  on_grid <- abs(values / step - places) < 1e-3
  values <- values[on_grid]
  counts <- counts[on_grid]
  prominence <- function(multiple) {
    away <- (places[on_grid] + 1) %% multiple - 1
    heaps <- counts[away == 0]
    beside <- max(sum(counts[away == -1]), sum(counts[away == 1]))
    if (length(heaps) < 3 || 1.5 * sum(counts[away > 1]) <= beside) {
      return(0)
    }
    # One heap, such as a spike at 0, shows no grid.
    (sum(heaps) - max(heaps) - 1.5 * beside) / sqrt(sum(heaps))
  }
  multiples <- c(5, 10, 20, 50, 100)
  scores <- vapply(multiples, prominence, 0)
  if (max(scores) > 3) heaping_step(values, counts, multiples[which.max(scores)] * step) else step
}
