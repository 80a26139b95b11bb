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

# nolint start: object_name_linter, object_length_linter.

# The fitted rows of the columns that the fit used.
fitted_rows <- function(fit) {
  take_rows(check_fit(fit)$arguments$data, which(!is.na(fit$table$index)))
}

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
  stats::terms(formula_of(rhs, env = formula_env(fit$arguments$captured)))
}

#' @exportS3Method emmeans::recover_data
recover_data.mazeru_mixture <- function(object, data = NULL, ...) {
  data <- data %||%
    take_rows(
      check_fit(object)$arguments$data,
      repeated_rows(object$table$index, object$arguments$weights)
    )
  emmeans::recover_data(
    call("fit", stats::formula(object)),
    covariate_terms(object),
    NULL,
    data = data,
    params = c("pi", names(object$arguments$captured$constants))
  )
}

#' @exportS3Method emmeans::emm_basis
emm_basis.mazeru_mixture <- function(
  object,
  trms,
  xlev,
  grid,
  ...,
  component = NULL,
  resp = NULL,
  epred = is.null(component) && object$spec$k > 1
) {
  resp <- response_number(object, resp)
  draws <- if (epred) {
    posterior_epred(object, grid, resp = resp)
  } else {
    posterior_linpred(object, newdata = grid, component = component, resp = resp)
  }
  link <- if (object$arguments$family == "lognormal") {
    "log"
  } else {
    families[[object$arguments$family]]$link
  }
  list(
    X = diag(ncol(draws)),
    bhat = colMeans(draws),
    nbasis = matrix(NA),
    V = stats::cov(draws),
    dffun = function(k, dfargs) Inf,
    dfargs = list(),
    post.beta = draws,
    misc = if (epred || link == "identity") list() else list(tran = link, inv.lbl = "response")
  )
}

#' @exportS3Method insight::get_data
get_data.mazeru_mixture <- function(x, ...) fitted_rows(x)

#' @exportS3Method insight::find_formula
find_formula.mazeru_mixture <- function(x, ...) {
  formula <- formula_of(
    covariate_terms(x)[[2]],
    x$arguments$formula[[2]],
    environment(stats::formula(x))
  )
  structure(list(conditional = formula), class = c("insight_formula", "list"))
}

#' @exportS3Method marginaleffects::get_coef
get_coef.mazeru_mixture <- function(model, ...) stats::coef(model)

# The draws carry the uncertainty, so there is no delta method.
#' @exportS3Method marginaleffects::get_vcov
get_vcov.mazeru_mixture <- function(model, ...) NULL

#' @exportS3Method marginaleffects::get_predict
get_predict.mazeru_mixture <- function(
  model,
  newdata = fitted_rows(model),
  type = "response",
  ...,
  component = NULL,
  resp = NULL,
  conditional = FALSE,
  ndraws = NULL
) {
  # Contrasts call this twice, and must see the same draws.
  draw_ids <- if (!is.null(ndraws)) spaced_draws(model, check_whole(ndraws))
  type <- check_choice(type %||% "response", c("response", "link", "prediction"), "type")
  draws <- if (type == "link") {
    posterior_linpred(model, FALSE, newdata, NULL, draw_ids, component = component, resp = resp)
  } else {
    verb <- if (type == "response") posterior_epred else posterior_predict
    verb(model, newdata, draw_ids = draw_ids, conditional = conditional, resp = resp)
  }
  groups <- if (!is.matrix(draws)) rep(dimnames(draws)[[3]], each = ncol(draws))
  draws <- matrix(draws, nrow(draws))
  result <- data.frame(
    rowid = newdata[["rowid"]] %||% seq_len(nrow(newdata)),
    estimate = apply(draws, 2, stats::median)
  )
  result$group <- groups
  structure(result, posterior_draws = t(draws))
}

# nolint end

# marginaleffects refuses classes that are not in this option.
.onLoad <- function(libname, pkgname) {
  options(
    marginaleffects_model_classes = union(
      getOption("marginaleffects_model_classes"),
      "mazeru_mixture"
    )
  )
}
