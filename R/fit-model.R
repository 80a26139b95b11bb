# The path that every model but LDA takes: arguments, table, description, core, fit.

fit_model <- function(arguments) {
  arguments <- check_model_arguments(arguments)
  sampling <- sampling_settings(arguments)
  sampling$iter_sampling <- sampling$iter_sampling %||% 1000L
  arguments <- detach_arguments(arguments)
  training <- training_data(arguments)
  table <- training$table
  described <- model_spec(arguments, table, training$recipe)
  variables <- described$spec$variables
  check_draws_size(described$spec, sampling)
  note_aliased(described$spec$aliased)
  note_separated_levels(training)
  note_confounded_effects(table, training$recipe)

  sampling$labelling <- labelling(arguments, table, training$recipe)
  shapes <- effect_shapes(described$spec, grouping_counts(training$recipe))
  check_effects_size(shapes, sampling)
  # Some levels of a term that is not stored are kept, to judge its convergence by.
  stored <- stored_terms(shapes)
  sampling$kept_levels <- as.integer(ifelse(stored, shapes$levels, pmin(shapes$levels, 32)))
  result <- supervised(
    core_sample,
    described$spec,
    core_table(table, training$recipe),
    sampling,
    label = "Sampling",
    cores = sampling$cores
  )
  count <- length(result$modes)
  dim(result$draws) <- c(count, length(result$draws) / count)
  dim(result$coordinates) <- c(length(result$coordinates) / count, count)
  columns <- c(variables$place, ncol(result$draws) - 1:0)
  opposed <- prior_rows(variables, described$priors)[variables$place %in% result$conflicts]
  moves <- new_frame(result$moves)
  fit <- new_fit(
    "mazeru_mixture",
    result$draws[, columns],
    c(variables$name, "lprior", "lp__"),
    lapply(result$summary, `[`, columns),
    sampling = c(
      sampling[c("chains", "iter_sampling", "seed")],
      result$sampling,
      list(moves = moves, divergence_rate = trajectory_share(moves, "divergent"))
    ),
    arguments = arguments,
    recipe = training$recipe,
    table = table,
    spec = described$spec,
    priors = described$priors,
    conflicts = intersect(opposed, which(described$priors$source == "user")),
    coordinates = result$coordinates,
    dropped = training$dropped,
    peaks = result$peaks,
    nuts = result$nuts,
    modes = result$modes,
    spare = result$spare
  )
  if (has_effects(fit)) {
    shapes$size <- shapes$size / shapes$levels * sampling$kept_levels
    shapes$levels <- sampling$kept_levels
    fit$effects <- replace(split_effects(result$effects, shapes), !stored, list(NULL))
    fit$slowest_effects <- new_frame(result$slowest_effects)
  }
  note_idle_group(fit)
  if (fit$spare) {
    note(spare_advice(fit))
  }
  for (advice in conflict_advice(fit)) {
    note("{advice}")
  }
  warn_unless_converged(fit)
  fit
}

labelling <- function(arguments, table, recipe) {
  family <- families_in(recipe)[[1]]
  one_parameter <- is.null(family$dispersion) && family$support != "category" && ncol(table$y) == 1
  plain <- !has_covariates(table$mean) && !has_covariates(table$mixing)
  if (arguments$relabel == "none") {
    "none"
  } else if (one_parameter && plain) {
    "sorted"
  } else {
    "aligned"
  }
}
