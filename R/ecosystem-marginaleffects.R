# Methods for marginaleffects, and for insight, through which it reads a model.
# nolint start: object_name_linter, object_length_linter.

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

# The fitted rows of the columns that the fit used.
fitted_rows <- function(fit) {
  take_rows(check_fit(fit)$arguments$data, which(!is.na(fit$table$index)))
}

# marginaleffects refuses classes that are not in this option.
.onLoad <- function(libname, pkgname) {
  options(
    marginaleffects_model_classes = union(
      getOption("marginaleffects_model_classes"),
      "mazeru_mixture"
    )
  )
}
