# Tables of the parameters, for bayestestR, parameters and, through it, modelsummary.
# nolint start: object_name_linter, object_length_linter.

#' @exportS3Method bayestestR::describe_posterior
describe_posterior.mazeru_mixture <- function(
  posterior,
  ...,
  diagnostic = c("Rhat", "ESS"),
  component = "all",
  effects = "all"
) {
  home <- asNamespace("bayestestR")
  known <- formalArgs(utils::getS3method("describe_posterior", "data.frame", envir = home))
  check_no_others(setdiff(...names(), c("", known)))
  draws <- insight::get_parameters(posterior, component, effects = effects)
  table <- bayestestR::describe_posterior(draws, ...)
  summary <- posterior$summary[match(table$Parameter, posterior$summary$variable), ]
  columns <- c(Rhat = "rhat", ESS = "ess_bulk")
  for (name in if (identical(diagnostic, "all")) names(columns) else diagnostic) {
    table[[name]] <- summary[[columns[[check_choice(name, names(columns), "diagnostic")]]]]
  }
  table
}

#' @exportS3Method parameters::model_parameters
model_parameters.mazeru_mixture <- function(
  model,
  centrality = "median",
  dispersion = FALSE,
  ci = 0.95,
  ci_method = "eti",
  test = "pd",
  ...,
  exponentiate = FALSE,
  keep = NULL,
  drop = NULL,
  digits = 2,
  verbose = TRUE
) {
  # modelsummary sends the arguments of `model_performance()` here too, and a `vcov` of NULL.
  passed <- list(...)
  get_vcov.mazeru_mixture(model, passed[["vcov"]])
  passed[c("metrics", "ci_random", "pretty_names", "vcov")] <- NULL
  described <- function(x, ...) {
    table <- bayestestR::describe_posterior(
      x,
      centrality = centrality,
      dispersion = dispersion,
      ci = ci,
      ci_method = ci_method,
      verbose = verbose,
      ...
    )
    as.data.frame(table)
  }
  table <- rlang::exec(described, model, test = test, !!!passed)
  draws <- as.data.frame(model, variable = unique(table$Parameter))
  if (identical(exponentiate, "nongaussian")) {
    exponentiate <- all(supports_of(response_families(model)) != "real")
  }
  if (check_flag(exponentiate)) {
    # The tests stay on the scale of the link, where no effect is 0.
    draws[is_coefficient(names(draws))] <- exp(draws[is_coefficient(names(draws))])
    ratios <- described(draws, test = NULL)
    table[names(ratios)] <- ratios
  }
  if (dispersion) {
    table$SE <- vapply(draws, stats::sd, 0)[table$Parameter]
  }
  if (length(ci) > 1) {
    table <- datawizard::reshape_ci(table)
  }
  table$Component <- variable_parts(model, table$Parameter)
  if (any(is_spread(table$Parameter))) {
    table$Effects <- ifelse(is_spread(table$Parameter), "random", "fixed")
  }
  table <- table[is_kept(table$Parameter, keep, drop), ]
  structure(
    `rownames<-`(table, NULL),
    ci = ci,
    ci_method = ci_method,
    digits = digits,
    exponentiate = exponentiate,
    is_bayesian = TRUE,
    model_class = class(model),
    class = c("parameters_model", "see_parameters_model", "data.frame")
  )
}

# nolint end

is_kept <- function(variables, keep, drop) {
  matches <- function(patterns) grepl(paste(patterns, collapse = "|"), variables, perl = TRUE)
  matches(keep) & (is.null(drop) | !matches(drop))
}
