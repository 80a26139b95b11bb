# The model object: what the core needs to know of a model apart from its data, with the scales and
# priors of every parameter, and the names of its variables.

# The model of checked arguments, and the table of its priors.
model_spec <- function(arguments, table, recipe) {
  check_parameter_count(least_parameter_count(table), "at least ")
  check_identifiable(arguments, table, recipe)
  if (!is.null(table$set)) {
    table <- within_sets(table, recipe)
  }
  book <- new_prior_book(arguments$prior, length(recipe$labels))
  lone <- ncol(table$y) == 1
  axes <- list(
    k = arguments$k,
    known = length(recipe$labels),
    emissions = emission_specs(arguments, table, recipe, book),
    shares = shares_spec(arguments, table, book),
    zeros = if (lone) zeros_spec(arguments, table, recipe, book) else list(kind = "none"),
    prior_only = arguments$prior_only,
    aliased = book$aliased
  )
  axes$grouped <- grouped_specs(axes, table, recipe, book)
  list(spec = new_spec(axes, table), priors = close_prior_book(book))
}

# The core validates the axes as it lays them out. Nothing changes the object afterwards.
new_spec <- function(axes, table) {
  structure(c(axes, list(variables = model_variables(axes, table))), class = "mazeru_spec")
}

shares_spec <- function(arguments, table, book) {
  k <- arguments$k
  if (!is.null(table$mixing$offset)) {
    refuse("{.arg mixing} cannot have an offset: it would make one component special.")
  }
  if (k == 1) {
    list(kind = "dirichlet", alpha = 1)
  } else if (identical(arguments$mixing, "individual")) {
    list(kind = "individual", alpha = take_concentrations(book, "weight", k)[1])
  } else if (is_plain(table$mixing)) {
    alpha <- take_concentrations(book, "weight", k, special = book$known)
    list(kind = "dirichlet", alpha = alpha, text = book$priors$weight$text)
  } else {
    list(kind = "softmax", predictor = softmax_spec(k, table, book))
  }
}

softmax_spec <- function(k, table, book) {
  if (ncol(table$mixing$x) == 0) {
    refuse("{.arg mixing} needs an intercept or a covariate.")
  }
  # Each unit counts once, however many rows it has.
  frequency <- if (is.null(table$group)) table$frequency else as.double(!duplicated(table$group))
  predictor <- logit_spec(table$mixing, frequency, book, "weight", "b_mixing", 0)
  for (prior in predictor$priors) {
    if (prior$arguments[distributions[[prior$distribution]]$arguments == "mu"] != 0) {
      refuse_asymmetric(prior$text, "Centre it on 0.")
    }
  }
  predictor
}

zeros_spec <- function(arguments, table, recipe, book, response = NULL) {
  spec <- list(kind = arguments$zeros, per_group = recipe$per_group)
  if (identical(arguments$zi, "individual")) {
    spec$individual <- take_prior(book, "zi", new_prior("beta", 1, 1), "unit")$arguments
    spec$gates$zi <- list(
      means = numeric(),
      scales = numeric(),
      orthogonal_scales = numeric(),
      projections = numeric(),
      priors = list(),
      intercept = FALSE,
      natural = FALSE,
      location = -diff(log(spec$individual)),
      spread = 1,
      mean_offset = 0
    )
    return(spec)
  }
  spec$gates <- lapply(recipe$gates, function(gate) {
    part <- table$gates[[gate]]
    location <- -mean_offset(part, table$frequency)
    logit_spec(part, table$frequency, book, gate, paste0("b_", gate), location, response)
  })
  spec
}
