# The scales of the data, which the default priors follow. Frequencies count as repeated rows.

weighted_moments <- function(x, frequency) {
  mean <- sum(x * frequency) / sum(frequency)
  deviation <- x - mean
  list(
    mean = mean,
    sd = sqrt(sum(deviation^2 * frequency) / sum(frequency)),
    reach = max(abs(deviation))
  )
}

# Each column's mean and scale. A column with two values, such as a dummy, is scaled by their gap.
column_scales <- function(x, frequency) {
  intercept <- identical(colnames(x)[1], "Intercept") && all(x[, 1] == 1)
  used <- frequency > 0
  frequency <- frequency[used]
  moments <- vapply(
    seq_len(ncol(x)),
    function(j) {
      column <- x[used, j]
      moments <- weighted_moments(column, frequency)
      ends <- range(column)
      scale <- if (all(column == ends[1] | column == ends[2])) ends[2] - ends[1] else moments$sd
      if (!intercept) {
        scale <- max(scale, abs(moments$mean))
      }
      c(moments$mean, if (scale > 0) scale else max(abs(ends[1]), ends[1] == 0))
    },
    numeric(2)
  )
  list(means = moments[1, ], scales = moments[2, ], intercept = intercept)
}

# Weighted least squares on the standardised columns: which are aliased, and the residuals of `y`.
least_squares <- function(x, frequency, y = NULL) {
  scales <- column_scales(x, frequency)
  for (j in seq_len(ncol(x))) {
    x[, j] <- (x[, j] - if (scales$intercept && j > 1) scales$means[j] else 0) /
      scales$scales[j] *
      sqrt(frequency)
  }
  decomposition <- qr(crossprod(x), tol = 1e-11)
  aliased <- decomposition$pivot[seq_len(ncol(x)) > decomposition$rank]
  if (!is.null(y)) {
    slopes <- qr.coef(decomposition, crossprod(x, y * sqrt(frequency)))
    y <- y - drop(x %*% replace(slopes, is.na(slopes), 0)) / sqrt(frequency)
  }
  list(aliased = colnames(x)[aliased], residuals = y)
}

# The standard deviation of a normal whose densest tenth is as narrow as that of `x`. Unlike the
# overall spread, it stays near the width of one component however far apart the components lie.
local_scale <- function(x, frequency, gap) {
  order <- order(x)
  x <- x[order]
  passed <- cumsum(frequency[order])
  total <- passed[length(passed)]
  count <- min(total, max(total / 10, 5))
  last <- findInterval(passed - frequency[order] + count, passed, left.open = TRUE) + 1
  width <- min((x[last] - x), na.rm = TRUE) + gap
  width / (2 * stats::qnorm(0.5 + 0.5 * count / (total + 1)))
}

# The smallest gap between distinct values if any value is tied, which shows that they were rounded.
rounding_gap <- function(y, frequency) {
  gaps <- diff(sort(y))
  # Arithmetic leaves equal values a rounding error apart.
  tied <- gaps <= 1e-12 * max(abs(y))
  if (any(!tied) && (any(tied) || any(frequency > 1))) min(gaps[!tied])
}
