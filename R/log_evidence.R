#' The log marginal likelihood
#'
#' The probability of the data under the model and its prior, with all normalising constants, by
#' bridge sampling. It is that of the exchangeable prior, however the labels are sorted. Unlike the
#' posterior, it depends strongly on the prior: widening a prior tenfold costs about 2.3.
#'
#' @param object A fit from [fit_mixture()] or its relatives, with at least 100 draws.
#' @return A named numeric vector of the `estimate` and its Monte Carlo standard error, `se`.
#' @seealso [choose_k()]
#' @examples
#' log_evidence(fit_mixture(n_buy ~ 1, sweets, prior = c(lambda ~ gamma(2, 0.5))))
#' @export
log_evidence <- function(object) {
  if (inherits(object, "mazeru_lda")) {
    refuse(c(
      "The evidence is not computed for LDA.",
      i = "Use {.fn lda_perplexity} or {.fn choose_k}."
    ))
  }
  object <- current_format(check_fit(object, "mazeru_mixture"))
  if (object$arguments$prior_only) {
    refuse("A fit with {.code prior_only = TRUE} has no evidence: refit without it.")
  }
  request <- list(
    draws = core_parameters(object, choose_draws(object)),
    peaks = object$peaks,
    iterations = object$sampling$iter_sampling,
    seed = object$sampling$seed
  )
  table <- fitted_table(object)
  values <- ask_core(object, core_evidence, object$spec, table, request, label = "Bridging")
  c(estimate = values[1], se = values[2])
}

# The posterior probability that no component of a fit copies another.
distinct_probability <- function(fit) {
  request <- list(draws = core_parameters(fit, spaced_draws(fit, 1000)))
  mean(ask_core(fit, core_distinct, fit$spec, fitted_table(fit), request))
}
