# Methods for performance and DHARMa, which judge a fit by its criteria and its replicates.
# nolint start: object_name_linter, object_length_linter.

#' @exportS3Method performance::model_performance
model_performance.mazeru_mixture <- function(
  model,
  metrics = "all",
  verbose = TRUE,
  ...,
  estimator = "ML"
) {
  # modelsummary sends the arguments of `model_parameters()` here too.
  for_parameters <- c(formalArgs(model_parameters.mazeru_mixture), "gof_map", "diagnostic")
  check_no_others(setdiff(...names(), for_parameters))
  check_choice(estimator, "ML")
  metrics <- chosen_metrics(model, metrics)
  hushed <- if (check_flag(verbose)) identity else suppressWarnings
  highest <- if (any(c("AIC", "BIC") %in% metrics)) unless_out_of_reach(stats::logLik(model))
  metrics <- setdiff(metrics, if (is.null(highest)) c("AIC", "BIC"))
  loo <- if ("LOOIC" %in% metrics) hushed(loo(model))
  metric <- function(name) {
    switch(
      name,
      AIC = list(AIC = stats::AIC(highest)),
      BIC = list(BIC = stats::BIC(highest)),
      LOOIC = stats::setNames(
        as.list(t(loo$estimates[c("elpd_loo", "looic"), ])),
        c("ELPD", "ELPD_SE", "LOOIC", "LOOIC_SE")
      ),
      WAIC = list(WAIC = hushed(waic(model))$estimates["waic", "Estimate"]),
      R2 = list(R2 = stats::median(bayes_R2(model))),
      RMSE = list(RMSE = sqrt(mean(getResiduals.mazeru_mixture(model)^2)))
    )
  }
  table <- new_frame(do.call(c, lapply(metrics, metric)))
  structure(table, loo = loo, class = c("performance_model", class(table)))
}

#' @exportS3Method performance::r2
r2.mazeru_mixture <- function(model, ci = 0.95, robust = TRUE, verbose = TRUE, ...) {
  draws <- bayes_R2(model, ...)
  structure(
    list(R2_Bayes = if (check_flag(robust)) stats::median(draws) else mean(draws)),
    SE = list(R2_Bayes = if (robust) stats::mad(draws) else stats::sd(draws)),
    CI = list(R2_Bayes = bayestestR::hdi(draws, ci = ci, verbose = verbose)),
    ci_method = "HDI",
    robust = robust,
    class = "r2_bayes"
  )
}

# performance's own would take a mixture for one Poisson.
#' @exportS3Method performance::check_zeroinflation
check_zeroinflation.mazeru_mixture <- function(x, tolerance = 0.1, alternative = "two.sided", ...) {
  summary <- simulation_summary(x, ...)
  if (!any(summary$observedResponse == 0)) {
    refuse("The response has no zeros to compare with the model's.")
  }
  performance::check_zeroinflation(summary, tolerance = tolerance, alternative = alternative)
}

#' @exportS3Method performance::check_overdispersion
check_overdispersion.mazeru_mixture <- function(x, alternative = "two.sided", ...) {
  performance::check_overdispersion(simulation_summary(x, ...), alternative = alternative)
}

#' @exportS3Method performance::check_predictions
check_predictions.mazeru_mixture <- function(
  model,
  iterations = 50,
  check_range = FALSE,
  re_formula = NULL,
  bandwidth = "nrd",
  type = NULL,
  x_limits = NULL,
  verbose = TRUE,
  ...,
  resp = NULL
) {
  check_no_dots(...)
  model <- choose_effects(model, re_formula)
  discrete <- is_discrete(family_of(model, resp))
  types <- c("density", "discrete_interval", "discrete_dots", "discrete_both")
  replicates <- replicate_columns(model, iterations, resp)
  table <- stats::setNames(as.data.frame(replicates), paste0("sim_", seq_len(iterations)))
  table$y <- checked_cases(model, NULL, resp)$y
  info <- insight::model_info(model)
  # The replicates count successes.
  info$is_count <- discrete && !info$is_bernoulli
  structure(
    table,
    check_range = check_flag(check_range),
    response_name = colnames(model$table$y)[response_number(model, resp)],
    bandwidth = bandwidth,
    model_info = info,
    type = check_choice(type %||% types[1 + discrete], types, "type"),
    x_limits = x_limits,
    class = c("performance_pp_check", "see_performance_pp_check", "data.frame")
  )
}

#' @exportS3Method DHARMa::getObservedResponse
getObservedResponse.mazeru_mixture <- function(object, ...) {
  check_no_dots(...)
  if (ncol(object$table$y) > 1) {
    refuse("DHARMa takes one response. For several, use {.code residuals(type = \"quantile\")}.")
  }
  checked_cases(object, NULL, NULL)$y
}

#' @exportS3Method DHARMa::getFitted
getFitted.mazeru_mixture <- function(object, ...) {
  check_no_dots(...)
  fitted_cases(object, NULL)
}

#' @exportS3Method DHARMa::getResiduals
getResiduals.mazeru_mixture <- function(object, ...) {
  getObservedResponse.mazeru_mixture(object, ...) - getFitted.mazeru_mixture(object)
}

#' @exportS3Method DHARMa::getSimulations
getSimulations.mazeru_mixture <- function(object, nsim = 1, type = "normal", ..., re.form = NULL) {
  check_no_dots(...)
  object <- choose_effects(object, re.form)
  if (!identical(type, "normal")) {
    refuse("The replicates already carry the posterior's uncertainty: use {.code refit = FALSE}.")
  }
  replicate_columns(object, nsim, NULL)
}

# nolint end

chosen_metrics <- function(fit, metrics) {
  numeric <- ncol(fit$table$y) == 1 && family_of(fit)$support != "category"
  common <- c("AIC", "BIC", "LOOIC", if (numeric) "RMSE")
  # WAIC comes only on request: `compare_performance()` garbles its weights beside those of AIC.
  known <- append(common, c("WAIC", if (numeric) "R2"), after = 3)
  switch(
    paste(metrics, collapse = " "),
    all = setdiff(known, "WAIC"),
    common = common,
    intersect(known, vapply(toupper(metrics), check_choice, "", known, "metrics"))
  )
}

# The fitted value of each observation.
fitted_cases <- function(fit, resp) {
  medians <- fitted_medians(fit, NULL, NULL, na_action = "exclude")
  medians[[response_number(fit, resp)]][checked_cases(fit, NULL, resp)$rows]
}

# A matrix with a row per observation and a column per replicate.
replicate_columns <- function(fit, count, resp) {
  draws <- draw_count(fit)
  draw_ids <- sample.int(draws, check_whole(count, arg = "iterations"), replace = count > draws)
  t(checked_cases(fit, NULL, resp)$replicate(draw_ids, FALSE))
}

# What performance's checks read of DHARMa's simulations.
simulation_summary <- function(fit, ..., iterations = 250, resp = NULL, verbose = TRUE) {
  check_no_dots(...)
  summary <- list(
    observedResponse = checked_cases(fit, NULL, resp)$y,
    simulatedResponse = replicate_columns(fit, iterations, resp),
    fittedPredictedResponse = fitted_cases(fit, resp)
  )
  structure(summary, class = "performance_simres")
}
