# The path that every model but LDA takes: arguments, table, description, core, fit.

# Gathers the arguments of a `fit_*()` function from its frame.
model_arguments <- function(zeros, frame, caller) {
  if (!is_given("formula", frame)) {
    refuse("{.arg formula} is missing: write, for example, {.code n_buy ~ 1}.")
  }
  # `weights` takes a bare column, so people try the same here.
  for (name in c("mixing", gates_of(zeros), "group")) {
    tryCatch(frame[[name]], error = function(e) {
      refuse(c(
        "Cannot compute {.arg {name}}: {conditionMessage(e)}.",
        i = "Name a column with a formula, as in {.code {name} = ~column}."
      ))
    })
  }
  names <- c(
    "k",
    "family",
    "mixing",
    gates_of(zeros),
    "group",
    "zi_level",
    "covariance",
    "relabel",
    "prior_only",
    sampling_arguments
  )
  arguments <- mget(intersect(names, names(frame)), frame)
  arguments$zeros <- zeros
  arguments$formula <- as_model_formula(frame$formula, substitute(formula, frame), caller)
  arguments$data <- check_data(frame$data)
  arguments$prior <- parse_priors(frame$prior)
  arguments$na_action <- na_action_name(frame$na.action)
  look_up_rows(arguments, substitute(weights, frame), substitute(subset, frame), caller)
}

is_given <- function(name, frame) !eval(call("missing", as.name(name)), frame)

# Evaluates `weights` and `subset` in the data.
look_up_rows <- function(arguments, weights, subset, caller) {
  look_up <- function(expression) {
    names <- looked_up(expression)$values
    used <- intersect(names, names(arguments$data))
    columns <- Map(plain_column, as.list(arguments$data)[used], used)
    found <- vapply(setdiff(names, used), exists, TRUE, envir = caller)
    env <- if (all(found)) caller else environment(arguments$formula) %||% caller
    evaluate(expression, columns, env)
  }
  if (!is.null(weights)) {
    arguments$weights <- look_up(weights)
    arguments$weights_expression <- if (is.language(weights) && !is.null(arguments$weights)) weights
  }
  if (!is.null(subset)) {
    arguments$subset <- look_up(subset)
  }
  arguments
}

check_model_arguments <- function(arguments) {
  arguments$k <- check_whole(arguments$k, max = limits$components, arg = "k")
  arguments$family <- family_name(arguments$family, arguments$zeros)
  arguments$covariance <- check_choice(
    arguments$covariance %||% "full",
    c("full", "diagonal", "shared"),
    "covariance"
  )
  check_choice(arguments$relabel, c("auto", "none"), "relabel")
  check_flag(arguments$prior_only, "prior_only")
  check_choice(arguments$zi_level %||% "row", c("row", "group"), "zi_level")
  grouped <- !is.null(arguments$group)
  if (identical(arguments$zi_level, "group") && !grouped) {
    refuse("{.code zi_level = \"group\"} needs {.arg group}, as in {.code group = ~id}.")
  }
  if (identical(arguments$zi, "individual") && grouped && arguments$zi_level == "row") {
    refuse("With {.arg group}, {.code zi = \"individual\"} needs {.code zi_level = \"group\"}.")
  }
  arguments
}

fit_model <- function(arguments) {
  arguments <- check_model_arguments(arguments)
  sampling <- sampling_settings(arguments)
  sampling$iter_sampling <- sampling$iter_sampling %||% 1000L
  arguments <- detach_arguments(arguments)
  training <- training_data(arguments)
  table <- training$table
  check_model_size(arguments, table, sampling)
  check_identifiable(arguments, table)
  described <- model_spec(arguments, table, training$recipe)
  columns <- variable_columns(described$spec, table)
  note_aliased(table)
  note_separated_levels(training)

  sampling$labelling <- labelling(arguments, table)
  result <- supervised(
    core_sample,
    described$spec,
    table,
    sampling,
    label = "Sampling",
    cores = sampling$cores
  )
  draws <- matrix(result$draws, ncol = max(columns))[, columns]
  fit <- new_fit(
    "mazeru_mixture",
    draws,
    names(columns),
    lapply(result$summary, `[`, columns),
    sampling = c(
      sampling[c("chains", "iter_sampling", "seed")],
      result[c("iter_warmup", "steps_per_draw", "jumps_per_step", "divergence_rate")]
    ),
    arguments = arguments,
    recipe = training$recipe,
    table = table,
    spec = described$spec,
    priors = described$priors,
    columns = columns,
    dropped = training$dropped,
    nuts = result$nuts,
    modes = result$modes,
    spare = result$spare
  )
  if (fit$spare) {
    note(spare_advice(fit))
  }
  warn_unless_converged(fit)
  fit
}

labelling <- function(arguments, table) {
  family <- families[[arguments$family]]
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

check_model_size <- function(arguments, table, sampling) {
  responses <- ncol(table$y)
  own <- switch(
    arguments$family,
    categorical = sum(apply(table$y, 2, max, 1, na.rm = TRUE)),
    responses * (ncol(table$mean$x) + length(families[[arguments$family]]$dispersion))
  )
  correlations <- if (arguments$family == "gaussian") choose(responses, 2) else 0
  count <- arguments$k *
    (own + NCOL(table$mixing$x)) +
    sum(vapply(table$gates, function(gate) NCOL(gate$x), 0)) +
    correlations * switch(arguments$covariance, full = arguments$k, shared = 1, diagonal = 0)
  if (count > limits$parameters) {
    refuse(c(
      "This model has {with_commas(count)} parameters; the limit is
       {with_commas(limits$parameters)}.",
      i = "Use fewer covariates, levels, responses or components."
    ))
  }
  # The sampler holds several copies of the draws while it labels them.
  check_cells(
    8 * (count + 10) * sampling$chains * sampling$iter_sampling,
    "The sampler",
    "Lower {.arg iter_sampling} or {.arg chains}; {.arg steps_per_draw} buys precision without
     memory."
  )
}
