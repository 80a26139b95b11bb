#' Fit a zero-inflated, hurdle or zero-one-inflated model
#'
#' Each puts a zero part in front of one distribution, or of a mixture of `k`. All components share
#' the zero part, whose covariates act on the logit scale.
#'
#' * `fit_zip()`: with probability `zi` a row is a structural zero; otherwise it is a count, which
#'   may be zero too. It takes every family of counts or successes.
#' * `fit_hurdle()`: with probability `hu` a row is zero; otherwise it is positive. Each component
#'   of those count families is truncated at zero. `"lognormal"`, `"gamma"` and `"beta"` work too.
#' * `fit_zoib()`: with probability `zoi` a proportion is exactly 0 or 1, and then it is 1 with
#'   probability `coi`; otherwise it has a beta distribution.
#'
#' With several responses, `fit_zip()` and `fit_hurdle()` give a zero part of its own, `zi[j]` or
#' `hu[j]`, to each response whose family takes one.
#'
#' `zi` and `hu` are always probabilities of a **zero**. `pscl::hurdle()` uses the opposite sign.
#'
#' @inheritParams fit_mixture
#' @inheritSection fit_mixture Formulas
#' @inheritSection fit_mixture Variables
#' @inheritSection fit_mixture One weight per customer
#' @param formula A formula such as `y ~ x`, or `y ~ x | z` with the covariates of `zi` or `hu`
#'   after the bar; or a vector of responses.
#' @param family A string, one of R's family objects, or a vector of them. See [fit_mixture()].
#' @param zi A one-sided formula of covariates for the structural zeros, or `"individual"`.
#' @param hu,zoi,coi One-sided formulas of covariates.
#' @param zi_level A string, with `group`. `"row"`: a structural zero is one skipped occasion.
#'   `"group"`: it is a customer who never buys.
#' @inherit fit_mixture return
#' @examples
#' zip <- fit_zip(n_buy ~ 1, sweets, k = 2) # never, light and heavy
#' zip
#' fit_hurdle(n_buy ~ price | age, sweets, family = "negbin")
#'
#' share <- c(rep(0, 20), rep(1, 10), rbeta(70, 2, 5))
#' fit_zoib(share)
#' @export
fit_zip <- function(
  formula,
  data = NULL,
  k = 1,
  family = "poisson",
  zi = ~1,
  mixing = ~1,
  ...,
  shared = NULL,
  dispersion = ~1,
  known = NULL,
  prior = NULL,
  group = NULL,
  zi_level = "row",
  weights = NULL,
  subset = NULL,
  na.action = stats::na.exclude, # nolint: object_name_linter.
  chains = 4,
  iter_warmup = NULL,
  iter_sampling = 1000,
  steps_per_draw = NULL,
  seed = NULL,
  cores = NULL,
  parallel_chains = NULL,
  relabel = "auto",
  prior_only = FALSE
) {
  check_no_dots(...)
  fit_model(model_arguments("inflated", environment(), parent.frame()))
}

#' @rdname fit_zip
#' @export
fit_hurdle <- function(
  formula,
  data = NULL,
  k = 1,
  family = "poisson",
  hu = ~1,
  mixing = ~1,
  ...,
  shared = NULL,
  dispersion = ~1,
  known = NULL,
  prior = NULL,
  group = NULL,
  weights = NULL,
  subset = NULL,
  na.action = stats::na.exclude, # nolint: object_name_linter.
  chains = 4,
  iter_warmup = NULL,
  iter_sampling = 1000,
  steps_per_draw = NULL,
  seed = NULL,
  cores = NULL,
  parallel_chains = NULL,
  relabel = "auto",
  prior_only = FALSE
) {
  if ("zi_level" %in% ...names()) {
    refuse(c(
      "A hurdle is faced on every occasion, so {.fn fit_hurdle} has no {.arg zi_level}.",
      i = "For customers who never buy, use {.code fit_zip(zi_level = \"group\")}."
    ))
  }
  check_no_dots(...)
  fit_model(model_arguments("hurdle", environment(), parent.frame()))
}

#' @rdname fit_zip
#' @export
fit_zoib <- function(
  formula,
  data = NULL,
  k = 1,
  zoi = ~1,
  coi = ~1,
  ...,
  mixing = ~1,
  shared = NULL,
  dispersion = ~1,
  known = NULL,
  prior = NULL,
  group = NULL,
  weights = NULL,
  subset = NULL,
  na.action = stats::na.exclude, # nolint: object_name_linter.
  chains = 4,
  iter_warmup = NULL,
  iter_sampling = 1000,
  steps_per_draw = NULL,
  seed = NULL,
  cores = NULL,
  parallel_chains = NULL,
  relabel = "auto",
  prior_only = FALSE
) {
  check_no_dots(...)
  fit_model(c(model_arguments("zero_one", environment(), parent.frame()), family = "beta"))
}
