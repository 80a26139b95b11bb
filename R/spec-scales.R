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

# Gram and Schmidt's method, weighted, from the cross products:
#   residuals: a row for each column, with what the earlier columns leave of it
#   variances: their mean squares
#   projections: entry (j, l) is how much of residual j there is in column l
#   aliased: whether the residual's variance is less than `tolerance` of the column's
orthogonalise <- function(x, frequency, scales = column_scales(x, frequency), tolerance = 1e-18) {
  size <- ncol(x)
  share <- proportions(frequency)
  # Only columns far from 0 are centred: BLAS skips the zeros of the others, in a transposed matrix.
  centred <- scales$intercept & seq_len(size) > 1 & abs(scales$means) > scales$scales
  x <- (t(x) - centred * scales$means) / scales$scales
  products <- tcrossprod(x * rep(sqrt(share), each = size))
  projections <- diag(size)
  pivots <- numeric(size)
  for (j in seq_len(size)) {
    earlier <- seq_len(j - 1)
    left <- products[j, j:size] -
      (projections[earlier, j] * pivots[earlier]) %*% projections[earlier, j:size, drop = FALSE]
    # A smaller pivot is lost in the rounding of the products.
    if (left[1] > 1e-11 * products[j, j]) {
      pivots[j] <- left[1]
      projections[j, j:size] <- left / left[1]
    }
  }
  residuals <- t(backsolve(projections, diag(size))) %*% x
  variances <- drop(residuals^2 %*% share)
  list(
    residuals = residuals * scales$scales,
    variances = variances * scales$scales^2,
    projections = projections * outer(1 / scales$scales, scales$scales),
    aliased = variances <= tolerance * diag(products)
  )
}
