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

mean_offset <- function(part, frequency) {
  if (is.null(part$offset)) 0 else weighted_moments(part$offset, frequency)$mean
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
  # Only columns far from 0 are centred: BLAS skips the zeros of the others, in a transposed matrix.
  centred <- scales$intercept & seq_len(ncol(x)) > 1 & abs(scales$means) > scales$scales
  for (j in seq_len(ncol(x))) {
    x[, j] <- (x[, j] - centred[j] * scales$means[j]) / scales$scales[j] * sqrt(frequency)
  }
  decomposition <- qr(tcrossprod(t(x)), tol = 1e-11)
  aliased <- decomposition$pivot[seq_len(ncol(x)) > decomposition$rank]
  if (!is.null(y)) {
    slopes <- qr.coef(decomposition, crossprod(x, y * sqrt(frequency)))
    y <- y - drop(x %*% replace(slopes, is.na(slopes), 0)) / sqrt(frequency)
  }
  list(aliased = colnames(x)[aliased], residuals = y)
}

# The standard deviation of the tallest hump of `x`. Unlike the overall spread, it stays near the
# width of one component, however many there are and however far apart they lie. The densest window
# is widened until it is half as dense, which for a normal takes five standard deviations.
local_scale <- function(x, frequency, gap) {
  order <- order(x)
  passed <- cumsum(frequency[order])
  size <- min(sum(frequency), 2000)
  places <- (seq_len(size) - 0.5) / size * sum(frequency)
  x <- x[order][findInterval(places, passed) + 1]
  fewest <- max(4, min(size / 10, max(size / 40, 20)))
  spans <- unique(pmin(round(fewest * 1.25^(0:30)), size - 1))
  widths <- vapply(spans, function(span) min(x[(span + 1):size] - x[1:(size - span)]), 0) + gap
  dense <- cumprod(widths / spans <= 2 * widths[1] / spans[1]) == 1
  max(widths[dense] / 5, gap)
}

# The smallest gap between distinct values if any value is tied, which shows that they were rounded.
rounding_gap <- function(y, frequency) {
  gaps <- diff(sort(y))
  # Arithmetic leaves equal values a rounding error apart.
  tied <- gaps <= 1e-12 * max(abs(y))
  if (any(!tied) && (any(tied) || any(frequency > 1))) min(gaps[!tied])
}
