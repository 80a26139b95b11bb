# Methods for insight, through which marginaleffects, ggeffects and easystats read a model. Those
# hand the same arguments to every kind of model, such as `source` and `verbose`.
# nolint start: object_name_linter, object_length_linter.

# The rows come repeated, so a column of frequencies holds ones: weighting by it changes nothing.
#' @exportS3Method insight::get_data
get_data.mazeru_mixture <- function(x, ...) {
  rows <- fitted_rows(x)
  # ggeffects refuses a logical column, even one of several responses.
  flags <- intersect(columns_used(x$recipe$responses, x), names(Filter(is.logical, rows)))
  rows[flags] <- lapply(rows[flags], as.integer)
  rows[find_weights.mazeru_mixture(x)] <- 1
  rows
}

#' @exportS3Method insight::find_weights
find_weights.mazeru_mixture <- function(x, ...) {
  expression <- x$arguments$weights_expression
  if (!is.null(x$arguments[["weights"]])) {
    name <- weights_name(as_column_names(expression, all.vars(expression)))
    if (!name %in% names(x$arguments$data)) name
  }
}

#' @exportS3Method insight::get_weights
get_weights.mazeru_mixture <- function(x, remove_na = FALSE, null_as_ones = FALSE, ...) {
  if (null_as_ones) rep(1, stats::nobs(x))
}

#' @exportS3Method insight::n_obs
n_obs.mazeru_mixture <- function(x, ...) stats::nobs(x)

#' @exportS3Method insight::find_formula
find_formula.mazeru_mixture <- function(x, ...) {
  formula <- stats::formula(x)
  formula[[3]] <- fixed_terms(formula[[3]])
  others <- Filter(Negate(is.numeric), x$recipe$parts[names(x$recipe$parts) != "mean"])
  others <- lapply(others, formula_of, env = environment(formula))
  names(others) <- insight_parts[names(others)]
  random <- lapply(insight_terms(x), function(terms) {
    bars <- lapply(terms, function(term) {
      formula_of(call("|", term$rhs, str2lang(term$factor)), env = environment(formula))
    })
    if (length(bars) == 1) bars[[1]] else bars
  })
  parts <- c(list(conditional = formula), random[names(random) == "random"], others)
  structure(c(parts, random[names(random) != "random"]), class = c("insight_formula", "list"))
}

# insight's own would take a formula's constants for covariates.
#' @exportS3Method insight::find_predictors
find_predictors.mazeru_mixture <- function(
  x,
  effects = "fixed",
  component = "all",
  flatten = FALSE,
  ...
) {
  columns <- lapply(x$recipe$parts, function(rhs) columns_used(list(rhs), x))
  names(columns) <- insight_parts[names(columns)]
  wanted <- effects != "random" & lengths(columns) > 0 & in_insight_part(names(columns), component)
  factors <- lapply(insight_terms(x), function(terms) columns_used(level_variables(terms), x))
  columns <- c(columns, factors)
  wanted <- c(wanted, rep(effects != "fixed", length(factors)))
  if (any(wanted)) {
    if (flatten) unique(unlist(columns[wanted], use.names = FALSE)) else columns[wanted]
  }
}

#' @exportS3Method insight::find_parameters
find_parameters.mazeru_mixture <- function(
  x,
  component = "all",
  flatten = FALSE,
  ...,
  effects = "all"
) {
  variables <- names(stats::coef(x))
  parts <- variable_parts(x, variables)
  effects <- check_choice(effects, c("all", "fixed", "random"))
  kinds <- ifelse(is_spread(variables), "random", "fixed")
  wanted <- in_insight_part(parts, component) & (effects == "all" | kinds == effects)
  if (flatten) variables[wanted] else split(variables[wanted], in_order(parts[wanted]))
}

#' @exportS3Method insight::get_parameters
get_parameters.mazeru_mixture <- function(x, component = "all", ..., effects = "all") {
  as.data.frame(x, variable = find_parameters.mazeru_mixture(x, component, TRUE, effects = effects))
}

#' @exportS3Method insight::model_info
model_info.mazeru_mixture <- function(x, ...) {
  zeros <- x$arguments$zeros
  info <- NextMethod()
  info$is_zero_inflated <- info$is_zeroinf <- zeros != "none"
  info$is_hurdle <- zeros %in% c("hurdle", "zero_one")
  info$is_bernoulli <- has_trials(x$recipe$family) && all(x$table$trials == 1)
  info$is_linear <- all(supports_of(response_families(x)) == "real")
  info$is_mixed <- has_effects(x)
  info$is_mixture <- x$spec$k > 1
  # modelsummary would warn that a Bayesian model's metrics are slow, which these are not.
  info$is_bayesian <- !isNamespaceLoaded("modelsummary") ||
    length(calling_frames(modelsummary::get_gof)) == 0
  info
}

# `compare_performance()` drops any model that has no class from a fixed list, so the copies that
# it reads get one. Their own methods still come first.
#' @exportS3Method insight::ellipsis_info
ellipsis_info.mazeru_mixture <- function(..., only_models = TRUE, verbose = TRUE) {
  models <- list(...)
  ours <- vapply(models, inherits, TRUE, "mazeru_mixture")
  responses <- lapply(models, function(model) unname(unlist(insight::get_response(model))))
  same <- vapply(responses, function(y) isTRUE(all.equal(y, responses[[1]])), TRUE)
  models[ours] <- lapply(models[ours], function(fit) `class<-`(fit, c(class(fit), "draws")))
  structure(models, same_response = all(same), class = c("ListVarious", "list"))
}

# nolint end

insight_parts <- c(
  mean = "conditional",
  dispersion = "dispersion",
  zi = "zero_inflated",
  hu = "zero_inflated",
  zoi = "zoi",
  coi = "coi",
  mixing = "membership"
)

# The grouped terms, under insight's names for their parts.
insight_terms <- function(fit) {
  parts <- vapply(fit$recipe$grouped, `[[`, "", "part")
  names <- sub("^conditional_", "", sprintf("%s_random", insight_parts[parts]))
  split(as.list(fit$recipe$grouped), in_order(names))
}

is_spread <- function(variables) grepl("^(sd|cor)_", variables)

in_insight_part <- function(parts, component) {
  component <- check_choice(component, c("all", "zi", unique(insight_parts)))
  component == "all" | parts == sub("^zi$", "zero_inflated", component)
}

# insight's name for the part of the model that each variable is in.
variable_parts <- function(fit, variables) {
  stems <- sub("\\[[0-9,]*\\]$", "", variables)
  parts <- rep("conditional", length(variables))
  widths <- names(which(parameters_of(fit) == "dispersion"))
  slopes <- outer(sprintf("b_%s_", widths), colnames(fit$table$dispersion$x), paste0)
  parts[stems %in% c(widths, slopes, "nu", "rho")] <- "dispersion"
  designs <- c(fit$table$gates, list(mixing = fit$table$mixing))
  for (part in names(designs)) {
    own <- c(sub("mixing", "weight", part), sprintf("b_%s_%s", part, colnames(designs[[part]]$x)))
    parts[stems %in% own] <- insight_parts[[part]]
  }
  for (term in fit$spec$grouped) {
    parts[stems %in% unlist(term$names)] <- insight_parts[[fit$recipe$grouped[[term$source]]$part]]
  }
  parts
}
