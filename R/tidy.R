#' Tidy tables of a fit
#'
#' @param x A fit; for `tidy()` here, from [fit_mixture()] or its relatives. See also
#'   [tidy.mazeru_lda()].
#' @param conf.level A number between 0 and 1: the mass of the central interval.
#' @param ... Ignored.
#' @return Data frames. `tidy()` has a row per parameter: `term`, the posterior mean `estimate`, its
#'   standard deviation `std.error`, `conf.low`, `conf.high`, `rhat` and `ess_bulk`. `glance()` has
#'   one row: `nobs`, `k`, `ndraws`, `max_rhat`, `min_ess_bulk` and `converged`.
#' @seealso [augment.mazeru_mixture()]
#' @examples
#' fit <- fit_mixture(n_buy ~ 1, sweets)
#' tidy(fit)
#' glance(fit)
#' @export
tidy.mazeru_mixture <- function(x, conf.level = 0.9, ...) { # nolint: object_name_linter.
  summary <- parameter_summary(check_fit(x))
  ends <- central_intervals(x, seq_len(nrow(summary)), check_probability(conf.level))
  new_frame(list(
    term = summary$variable,
    estimate = summary$mean,
    std.error = summary$sd,
    conf.low = ends$lower,
    conf.high = ends$upper,
    rhat = summary$rhat,
    ess_bulk = summary$ess_bulk
  ))
}

#' @rdname tidy.mazeru_mixture
#' @export
glance.mazeru_fit <- function(x, ...) {
  worst <- worst_diagnostics(check_fit(x))
  new_frame(list(
    nobs = stats::nobs(x),
    k = x$arguments$k,
    ndraws = draw_count(x),
    max_rhat = worst$rhat,
    min_ess_bulk = worst$ess_bulk,
    converged = length(convergence_problems(x)) == 0
  ))
}

#' Topics and customers as tidy data
#'
#' @param x A fit from [fit_lda()].
#' @param matrix A string: `"beta"` for each topic's item probabilities, which are `phi` in the
#'   draws; or `"gamma"` for each customer's topic shares, `theta`. The names are tidytext's.
#' @param conf.level A number between 0 and 1: the mass of the central interval.
#' @param ... Ignored.
#' @return A data frame of `topic`, `term` and `beta`, or of `document`, `topic` and `gamma`, with
#'   `conf.low` and `conf.high`. Ids are as they were given.
#' @examples
#' fit <- fit_lda(item ~ customer, baskets, k = 4, method = "vb")
#' head(tidy(fit, matrix = "beta"))
#' @export
tidy.mazeru_lda <- function(x, matrix = "beta", conf.level = 0.9, ...) { # nolint
  k <- check_fit(x)$arguments$k
  if (check_choice(matrix, c("beta", "gamma")) == "beta") {
    variables <- c(topic_places(x)$phi)
    table <- list(topic = rep_len(seq_len(k), length(variables)), term = rep(x$items, each = k))
  } else {
    variables <- c(topic_places(x)$theta)
    table <- list(
      document = rep(x$customers, k),
      topic = rep(seq_len(k), each = length(x$customers))
    )
  }
  table[[matrix]] <- x$means[variables]
  table[c("conf.low", "conf.high")] <- central_intervals(
    x,
    variables,
    check_probability(conf.level)
  )
  new_frame(table)
}
