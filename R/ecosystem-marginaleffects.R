# Methods for marginaleffects.
# nolint start: object_name_linter, object_length_linter.

#' @exportS3Method marginaleffects::get_coef
get_coef.mazeru_mixture <- function(model, ...) stats::coef(model)

#' @exportS3Method marginaleffects::get_vcov
get_vcov.mazeru_mixture <- function(model, vcov = NULL, ...) {
  if (!is.null(vcov) && !is.logical(vcov)) {
    refuse("The draws carry the uncertainty, so there is no {.arg vcov} to replace.")
  }
  NULL
}

#' @exportS3Method marginaleffects::get_predict
get_predict.mazeru_mixture <- function(
  model,
  newdata = fitted_rows(model),
  type = "response",
  ...,
  component = NULL,
  dpar = NULL,
  resp = NULL,
  conditional = FALSE,
  ndraws = NULL,
  draw_ids = NULL,
  re_formula = NULL,
  allow_new_levels = FALSE
) {
  check_passed_on(...names(), "marginaleffects", "\\.", c("mfx", "modeldata", "internal_call"))
  model <- choose_effects(model, re_formula, allow_new_levels)
  types <- c(names(prediction_types), "link", "count")
  parameters <- if (is.null(dpar)) setdiff(names(parameters_of(model)), types)
  type <- check_choice(type %||% "response", c(types, parameters), "type")
  if (type %in% parameters) {
    dpar <- type
    type <- "response"
  }
  if (is_choice(model) && type != "link") {
    check_whole_sets(newdata)
  }
  draw_ids <- steady_draws(model, ndraws, draw_ids)
  draws <- typed_draws(model, newdata, type, draw_ids, component, dpar, resp, conditional)
  groups <- if (!is.matrix(draws)) in_order(rep(dimnames(draws)[[3]], each = ncol(draws)))
  draws <- matrix(draws, nrow(draws))
  result <- data.frame(
    rowid = newdata[["rowid"]] %||% seq_len(nrow(newdata)),
    estimate = column_intervals(draws, 0.5)$estimate
  )
  result$group <- groups
  structure(result, posterior_draws = t(draws))
}

# nolint end

# marginaleffects changes all rows alike, and stacks the copies, which would merge their sets.
check_whole_sets <- function(newdata) {
  if (length(calling_frames(marginaleffects::comparisons)) > 0 || anyDuplicated(newdata$rowidcf)) {
    refuse(c(
      "A change to every alternative of a set sways no choice.",
      i = "Change one brand's rows in {.arg newdata}, and compare its predictions."
    ))
  }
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
