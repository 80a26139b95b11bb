#' Using a fit with other packages
#'
#' These packages are optional: their methods are registered when they load.
#'
#' * **posterior** and **tidybayes** take a fit wherever they take draws. `add_epred_draws()`,
#'   `add_predicted_draws()` and `add_linpred_draws()` pass `ndraws`, `component` and `conditional`
#'   on to [posterior_epred.mazeru_mixture()] and its relatives.
#' * **bayesplot**'s `mcmc_*()` plots, `rhat()`, `neff_ratio()`, `log_posterior()` and
#'   `nuts_params()` take a fit. See also [pp_check.mazeru_fit()].
#' * **loo** compares and weights the results of [loo.mazeru_fit()].
#' * **emmeans** works on the linear predictor when `k = 1`, or when you name a `component`; as with
#'   brms, that leaves out the zero part. With `epred = TRUE`, the default for a mixture, it works
#'   on the mean of the whole model. `resp` picks one of several responses.
#' * **marginaleffects** takes `type = "response"` for the mean of the whole model, `"link"` with a
#'   `component`, or `"prediction"`.
#'
#' @examplesIf requireNamespace("emmeans", quietly = TRUE)
#' fit <- fit_zip(n_buy ~ price, sweets, k = 2)
#' emmeans::emmeans(fit, ~price, at = list(price = c(0.8, 1.2)))
#' @name mazeru_ecosystem
NULL

# The covariates of all parts; an offset counts as one.
covariate_terms <- function(fit) {
  variables <- lapply(names(fit$recipe$variables), function(name) {
    variable <- if (name %in% names(fit$arguments$data)) as.name(name) else str2lang(name)
    if (is_call_to(variable, "offset")) variable[[2]] else variable
  })
  trials <- if (any(fit$table$trials != 1)) lapply(columns_used(fit$recipe$responses, fit), as.name)
  rhs <- Reduce(
    function(a, b) call("+", a, b),
    lapply(c(variables, trials), function(x) {
      if (is_call_to(x, formula_operators)) call("I", x) else x
    }),
    1
  )
  terms <- stats::terms(formula_of(rhs, env = formula_env(fit$arguments$captured)))
  # emmeans evaluates the terms on two rows, from which `poly()` could not learn its constants.
  variables <- term_variables(terms)
  frozen <- intersect(names(variables), names(fit$recipe$variables))
  variables[frozen] <- fit$recipe$variables[frozen]
  attr(terms, "predvars") <- as.call(c(quote(list), unname(variables)))
  terms
}
