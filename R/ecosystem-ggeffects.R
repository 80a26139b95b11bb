# The method for ggeffects.

# The arguments between `type` and the dots describe the grid or the model, which ggeffects has
# already dealt with.
#' @exportS3Method ggeffects::get_predictions
get_predictions.mazeru_mixture <- function( # nolint: object_name_linter.
  model,
  data_grid = NULL,
  ci_level = 0.95,
  interval = "confidence",
  vcov = NULL,
  type = "fixed",
  terms = NULL,
  typical = NULL,
  condition = NULL,
  vcov_args = NULL,
  bias_correction = FALSE,
  link_inverse = NULL,
  model_info = NULL,
  verbose = TRUE,
  ...,
  component = NULL,
  dpar = NULL,
  resp = NULL,
  ndraws = NULL,
  draw_ids = NULL
) {
  check_no_dots(...)
  get_vcov.mazeru_mixture(model, vcov)
  if (is_choice(model) && !identical(dpar, "weight")) {
    refuse("A grid has no sets to choose from: give {.fn predict} the alternatives as rows.")
  }
  if (isTRUE(bias_correction)) {
    refuse("There is no {.arg bias_correction}: average over levels with marginaleffects.")
  }
  # As for lme4, a level counts only where it was asked for.
  focal <- c(sub(" *\\[.*", "", as.character(terms)), names(condition))
  is_focal <- function(term) all(columns_used(term$by, model) %in% focal)
  model <- keep_terms(model, vapply(model$recipe$grouped, is_focal, TRUE))
  draws <- typed_draws(
    model,
    grid_rows(model, data_grid),
    ggeffects_type(model, type, interval, dpar, resp),
    steady_draws(model, ndraws, draw_ids),
    component,
    dpar,
    resp,
    trials = typical_trials(model)
  )
  if (!is.matrix(draws)) {
    levels <- dimnames(draws)[[3]]
    data_grid <- data_grid[rep(seq_len(nrow(data_grid)), length(levels)), , drop = FALSE]
    data_grid$response.level <- rep(levels, each = ncol(draws))
    draws <- matrix(draws, nrow(draws))
  }
  if (interval == "prediction") {
    draws <- draws / (typical_trials(model) %||% 1)
  }
  wanted <- !is.null(ci_level) && !is.na(ci_level)
  summary <- column_intervals(draws, if (wanted) ci_level else 0.5)
  data_grid$predicted <- summary$estimate
  data_grid[c("conf.low", "conf.high")] <- if (wanted) summary[c("lower", "upper")] else NA
  structure(data_grid, prediction.interval = interval == "prediction")
}

ggeffects_type <- function(fit, type, interval, dpar, resp) {
  asked <- if (is.null(resp)) response_families(fit) else list(family_of(fit, resp))
  categorical <- all(supports_of(asked) == "category")
  zero_part <- fit$arguments$zeros != "none"
  if (has_effects(fit)) {
    type <- sub("_random$", "", sub("^random$", "fixed", type))
  }
  type <- check_choice(type, c("fixed", "zero_inflated", "zi_prob"))
  whole <- type == "zero_inflated" || (type == "fixed" && !zero_part)
  if (interval == "prediction") {
    if (!whole) {
      refuse("New observations include the zeros: use {.code type = \"zero_inflated\"}.")
    }
    "prediction"
  } else if (type == "zi_prob") {
    "structural"
  } else if (categorical) {
    "prob"
  } else if (whole || !is.null(dpar)) {
    "response"
  } else {
    "count"
  }
}
