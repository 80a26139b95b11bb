# The bins of a histogram. Bin i holds the values above `cuts[i]`, up to `cuts[i + 1]`, and is drawn
# from `left[i]` to `right[i]`.

bins_between <- function(edges, cuts = edges) {
  list(cuts = cuts, left = utils::head(edges, -1), right = edges[-1])
}

# One count a bar where there is room, since only then can each be compared with the zeros.
count_bins <- function(y, zero_apart) {
  y <- c(y, if (max(y) == 0) 1)
  lowest <- if (zero_apart || min(y) < max(y) / 4) 0 else min(y)
  width <- if (max(y) - lowest <= 100) 1 else ceiling((max(y) - lowest) / 50)
  zero_apart <- zero_apart && width > 1
  first <- lowest + zero_apart
  cuts <- first - 1 + width * seq(0, max(1, ceiling((max(y) - first + 1) / width)))
  bins <- bins_between(cuts + 0.5, cuts)
  if (zero_apart) with_zero_bin(bins) else bins
}

# Successes over trials, where the trials differ.
rate_bins <- function(y, zero_apart) {
  edges <- pretty(range(y, if (zero_apart) 0, if (min(y) == max(y)) 0:1), 20)
  edges <- edges[edges >= 0 & edges <= 1]
  bins <- bins_between(edges)
  if (zero_apart) {
    return(with_zero_bin(bins))
  }
  # The first bin holds its lower edge too.
  bins$cuts[1] <- edges[1] - 1e-12
  bins
}

measurement_bins <- function(y) {
  edges <- pretty(range(y), 25)
  # Rounded values would fall unevenly into bins that are no multiple of the rounding.
  gap <- rounding_gap(y, 2) %||% 0
  if (gap > diff(edges[1:2]) / 10) {
    width <- gap * ceiling(diff(edges[1:2]) / gap - 1e-8)
    edges <- min(y) - gap / 2 + width * seq(0, floor(diff(range(y)) / width + 1e-8) + 1)
  }
  bins_between(if (length(edges) < 2) edges + c(-0.5, 0.5) else edges)
}

# Gives the zeros a bar of their own, as wide as the others.
with_zero_bin <- function(bins) {
  list(
    cuts = c(-1, bins$cuts),
    left = c(2 * bins$left[1] - bins$right[1], bins$left),
    right = c(bins$left[1], bins$right),
    zero_apart = TRUE
  )
}

# The largest value to draw. A long thin tail is cut, but never so as to hide the middle of a class:
# `middles` are the largest values that must be seen.
upper_limit <- function(y, share, middles) {
  sorted <- order(y)
  bulk <- y[sorted][which(cumsum(share[sorted]) >= 0.995 * sum(share))[1]]
  limit <- max(bulk, middles)
  if (limit > min(y) && max(y) - limit > 0.3 * (limit - min(y))) limit else max(y)
}
