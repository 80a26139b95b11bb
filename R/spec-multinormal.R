# Describes correlated normal measurements for the core. The default priors follow the covariance of
# all rows, so that a rotation of the measurements changes nothing.

multinormal_spec <- function(arguments, table, book) {
  size <- ncol(table$y)
  family <- families$gaussian
  typical <- lapply(seq_len(size), typical_predictor, family, arguments$zeros, table)
  overall <- overall_shape(table, typical)
  stated <- stats::setNames(c("mu", "sigma", "rho") %in% names(book$priors), c("mu", "sigma", "rho"))
  separate <- stated[["sigma"]] || stated[["rho"]]
  measurement <- function(j) {
    scales <- dispersion_scales(j, family, arguments, table, typical[[j]]$spread)
    list(
      mean = if (stated[["mu"]]) {
        mean_spec(j, family, table, book, typical[[j]])
      } else {
        # The joint prior stands in for this one.
        c(
          unprimed_predictor(table$mean, table$frequency, "identity", typical[[j]]),
          list(priors = list(new_prior("normal", 0, 1)))
        )
      },
      dispersion = if (separate) {
        default <- new_prior("lognormal", log(scales$typical), 2.5)
        dispersion_spec(j, family, table, book, scales, default)
      } else {
        scales
      }
    )
  }
  responses <- lapply(seq_len(size), measurement)
  if (!stated[["mu"]]) {
    shown <- sprintf("multi_normal(m, %s * V)", signif(overall$width^2, 4))
    record_default(book, "mu", shown, "m and V are the mean and the covariance of all rows")
  }
  list(
    kind = "multinormal",
    responses = responses,
    shared = arguments$covariance == "shared",
    overall = c(overall$covariance),
    mean_width = if (!stated[["mu"]]) overall$width,
    covariance = if (separate) {
      take_prior(book, "rho", new_prior("lkj", 1), "correlation")
    } else {
      wishart_prior(book, responses, family)
    }
  )
}

# The covariance of the standardised rows, and how many times wider a prior on the means must be to
# reach the farthest of them.
overall_shape <- function(table, typical) {
  used <- table$frequency > 0
  moments <- lapply(c("location", "spread"), function(name) vapply(typical, `[[`, 0, name))
  y <- scale(table$y[used, , drop = FALSE], moments[[1]], moments[[2]])
  covariance <- crossprod(y * sqrt(proportions(table$frequency[used])))
  # Only `prior_only` lets singular data through.
  if (rcond(covariance) < 1e-15) {
    covariance <- diag(ncol(y))
  }
  farthest <- max(stats::mahalanobis(y, FALSE, covariance, tol = 0))
  list(covariance = covariance, width = max(2, sqrt(farthest / ncol(y))))
}

# Every degree of freedom is a row's worth of prior opinion, so they are as few as stay proper and
# keep a component from flattening on a handful of rows. `?mazeru_priors` has the model.
wishart_prior <- function(book, responses, family) {
  size <- length(responses)
  rounding <- unlist(lapply(responses, function(response) response$dispersion$rounding))
  shown <- sprintf("inv_wishart(%d, S)", size + 1)
  remark <- "for the covariance matrix; S is learnt"
  record_default(book, "sigma", shown, c(remark, describe_cut(family, rounding)))
  record_default(book, "rho", shown, remark)
  new_prior("learnt_wishart", size + 1, size / 2 + 1, size, 0.1)
}
