# Describes correlated normal measurements for the core. The default priors follow the covariance of
# all rows, so that a rotation of the measurements changes nothing.

multinormal_spec <- function(indices, family, arguments, table, book) {
  check_correlated_dispersion(arguments, table)
  stated <- function(name) any(sub("\\[.*", "", names(book$priors)) == name)
  separate <- any(c("sigma", "rho") %in% names(book$priors))
  joint <- !stated("mu") && is_plain(table$mean) && is.null(table$mean$offset)
  arguments$zeros <- "none"
  measurement <- function(j) {
    typical <- typical_predictor(j, family, "none", table)
    mean <- if (joint) {
      # The joint prior stands in for this one.
      unprimed <- unprimed_predictor(table$mean, table$frequency, "identity", typical)
      c(unprimed, list(priors = list(new_prior("normal", 0, 1))))
    } else {
      mean_spec(j, family, table, book, typical)
    }
    scales <- dispersion_scales(j, family, arguments, table, typical$spread)
    if (separate) {
      default <- new_prior("lognormal", log(scales$typical), scales$width)
      label <- prior_label("sigma", among_responses(j, table))
      remark <- describe_cut(family, scales$rounding)
      scales$prior <- take_prior(book, "sigma", default, prior_kinds$log, remark, label)
    }
    list(index = j, mean = mean, dispersion = scales)
  }
  responses <- lapply(indices, measurement)
  overall <- overall_shape(table, responses)
  if (joint) {
    shown <- sprintf("multi_normal(m, %s * V)", signif(overall$width^2, 4))
    record_default(book, "mu", shown, "m and V are the mean and the covariance of all rows")
  }
  list(
    kind = "multinormal",
    responses = responses,
    shared = arguments$covariance == "shared",
    overall = c(overall$covariance),
    mean_width = if (joint) overall$width,
    covariance = if (separate) {
      take_prior(book, "rho", new_prior("lkj", 1), "correlation")
    } else {
      wishart_prior(book, responses, family)
    },
    nu = nu_spec(family, NULL, book)
  )
}

check_correlated_dispersion <- function(arguments, table) {
  if (length(table$dispersion) > 0) {
    refuse("With several measurements, {.arg dispersion} needs {.code covariance = \"diagonal\"}.")
  }
  if (identical(arguments$dispersion, "shared") && arguments$covariance == "full") {
    refuse(c(
      "Correlated measurements cannot share their sigmas and keep their own correlations.",
      i = "Use {.code covariance = \"shared\"} for one matrix, or add
           {.code covariance = \"diagonal\"} for one sigma each and no correlations."
    ))
  }
}

# The covariance of the standardised rows, net of their covariates, and how many times wider a
# prior on the means must be to reach the farthest of them.
overall_shape <- function(table, responses) {
  used <- table$frequency > 0
  y <- table$y[used, vapply(responses, `[[`, 0L, "index"), drop = FALSE]
  y <- y - (table$mean$offset[used] %||% 0)
  x <- table$mean$x[used, , drop = FALSE]
  frequency <- table$frequency[used]
  for (j in seq_along(responses)) {
    seen <- !is.na(y[, j])
    scales <- responses[[j]]$mean
    y[seen, j] <- if (is_plain(table$mean) || sum(seen) <= ncol(x) + ncol(y)) {
      (y[seen, j] - scales$location) / scales$spread
    } else {
      stats::lm.wfit(x[seen, , drop = FALSE], y[seen, j], frequency[seen])$residuals / scales$spread
    }
  }
  # Holes that are filled with the mean weaken the correlations, so whole rows serve if they can.
  whole <- stats::complete.cases(y)
  share <- proportions(if (sum(whole) > 10 * ncol(y)) frequency * whole else frequency)
  y[is.na(y)] <- 0
  covariance <- crossprod(y * sqrt(share))
  # Only `prior_only` lets singular data through.
  if (rcond(covariance) < 1e-15) {
    covariance <- diag(ncol(y))
  }
  farthest <- max(stats::mahalanobis(y[share > 0, , drop = FALSE], FALSE, covariance, tol = 0))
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
