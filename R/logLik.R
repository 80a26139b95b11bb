#' The highest log likelihood
#'
#' Climbs the likelihood alone, without the prior, from the best of the draws. The result is what
#' [glm()], pscl and flexmix report, and [AIC()] and [BIC()] work from it. To compare Bayesian fits,
#' [loo()] and [log_evidence()] use the whole posterior instead.
#'
#' A mixture of continuous components has no highest likelihood, since one can always shrink onto a
#' single row. This is the highest peak near the draws, or `NA` with a warning if there is none.
#'
#' @param object A fit from [fit_mixture()] or its relatives.
#' @param ... Must be empty.
#' @return A `logLik`. Its `df` counts the free parameters, less any aliased coefficients, and its
#'   `nobs` is [nobs()].
#' @examples
#' mixture <- fit_mixture(n_buy ~ 1, sweets)
#' zip <- fit_zip(n_buy ~ 1, sweets)
#' logLik(mixture)
#' AIC(mixture, zip)
#' @export
logLik.mazeru_mixture <- function(object, ...) {
  check_no_dots(...)
  if (check_fit(object)$arguments$prior_only) {
    refuse("A fit with {.code prior_only = TRUE} has not seen the likelihood: refit without it.")
  }
  fit <- current_format(object)
  request <- core_request(fit, "log_lik", spaced_draws(fit, 200), "fresh")
  highest <- ask_core(fit, core_highest_likelihood, fit$spec, fitted_table(fit), request)
  if (is.nan(highest)) {
    caution(c(
      "The likelihood has no highest point near the draws: a component shrinks onto a few rows.",
      i = "Lower {.arg k}, or compare with {.fn loo}."
    ))
    highest <- NA_real_
  }
  structure(highest, df = parameter_count(fit), nobs = stats::nobs(fit), class = "logLik")
}

# The reported variables, less those that the others fix and those that no data could separate.
parameter_count <- function(fit) {
  variables <- fit$spec$variables
  separable <- variables$place[!variables$base %in% fit$spec$aliased]
  simplexes <- fit$spec$k * sum(lengths(fit$recipe$answers) > 0) + "weight" %in% variables$base
  as.double(length(unique(separable)) - simplexes)
}
