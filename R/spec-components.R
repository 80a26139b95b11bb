# Describes the components for the core, with the default priors of each family.

# One emission for each family in use. Its responses know their `index` among all.
emission_specs <- function(arguments, table, recipe, book) {
  families <- families_in(recipe, ncol(table$y))
  kinds <- split(seq_along(families), in_order(names(families)))
  correlatable <- supports_of(families[names(kinds)]) == "real" & lengths(kinds) > 1
  if (arguments$covariance != "full" && !any(correlatable)) {
    refuse("{.arg covariance} applies only to several gaussian or student responses.")
  }
  check_mean_part(table$mean, families)
  check_dispersion_part(arguments, table, families)
  check_own_parameters(arguments, table, families)
  emission <- function(kind, indices, correlatable) {
    if (correlatable && arguments$covariance != "diagonal") {
      return(multinormal_spec(indices, families[[kind]], arguments, table, book))
    }
    responses <- lapply(indices, function(j) {
      spec <- if (kind == "categorical") {
        item_spec(recipe$answers[[j]], j, table, book)
      } else {
        response_spec(j, families[[kind]], arguments, table, recipe, book)
      }
      c(spec, index = j)
    })
    list(kind = kind, responses = responses)
  }
  unname(Map(emission, names(kinds), kinds, correlatable))
}

check_mean_part <- function(part, families) {
  if (all(supports_of(families) == "category") && !(is_plain(part) && is.null(part$offset))) {
    refuse(c(
      "With only categorical responses, the formula must end in {.code ~ 1}.",
      i = "Covariates can go on the shares: {.code mixing = ~age}."
    ))
  }
  if (ncol(part$x) == 0) {
    refuse("The formula needs an intercept or a covariate.")
  }
}

check_own_parameters <- function(arguments, table, families) {
  own_dispersion <- !identical(arguments$dispersion, "shared") && arguments$covariance != "shared"
  others <- lapply(families, function(family) {
    c(if (own_dispersion) family$dispersion, family$nu, if (family$support == "category") "prob")
  })
  all_shared <- identical(table$mean$shared, ncol(table$mean$x))
  if (arguments$k > 1 && all_shared && all(lengths(others) == 0)) {
    refuse("With every term in {.arg shared}, there is nothing to tell the components apart.")
  }
}

# The number of response `j` with its name, or NULL if it is the only one.
among_responses <- function(j, table) {
  if (ncol(table$y) > 1) stats::setNames(j, colnames(table$y)[j])
}

item_spec <- function(levels, j, table, book) {
  size <- length(levels)
  prior <- function(names, label) {
    alpha <- if (size == 2 && identical(book$priors[[names[1]]]$distribution, "beta")) {
      # The beta prior is about the second level: a 1, or a yes.
      rev(take_prior(book, names[1], NULL, "unit", label = label)$arguments)
    } else {
      take_concentrations(book, names[1], size, if (names[1] == "prob") 0 else size, label = label)
    }
    list(alpha = alpha, text = book$priors[[names[1]]]$text)
  }
  spec <- with_own_priors(book, "prob", stats::setNames(j, colnames(table$y)[j]), prior)
  c(spec, list(scores = answer_scores(levels)))
}

# The number that stands for each level in predictions.
answer_scores <- function(levels) as.double(if (is.numeric(levels)) levels else seq_along(levels))

response_spec <- function(j, family, arguments, table, recipe, book) {
  arguments$zeros <- zeros_for(family, arguments$zeros)
  typical <- typical_predictor(j, family, arguments$zeros, table)
  response <- among_responses(j, table)
  list(
    mean = mean_spec(j, family, table, book, typical),
    dispersion = dispersion_spec(j, family, arguments, table, book, typical),
    nu = nu_spec(family, response, book),
    zeros = if (!is.null(response) && arguments$zeros != "none") {
      zeros_spec(arguments, table, recipe, book, response)
    }
  )
}

# The rows that are evidence about the components of response `j`.
component_rows <- function(j, zeros, table) {
  which(table$frequency > 0 & !is.na(table$y[, j]) & reaches_components(table$y[, j], zeros))
}

# Where the linear predictor of response `j` lies, as `predictor_spec()` takes it.
typical_predictor <- function(j, family, zeros, table) {
  rows <- component_rows(j, zeros, table)
  if (length(rows) == 0 || !is.null(table$set)) {
    return(list(location = 0, spread = 1, width = 2.5))
  }
  y <- table$y[rows, j]
  frequency <- table$frequency[rows]
  offset <- table$mean$offset[rows] %||% 0
  trials <- table$trials[rows] %||% 1
  moments <- weighted_moments(family$linear(y, trials) - offset, frequency)
  real <- family$support == "real"
  # A constant response has no spread, but its size still tells its units.
  if (moments$sd <= 1e-14 * abs(moments$mean)) {
    moments$sd <- if (real && moments$mean != 0) abs(moments$mean) else 1
  }
  list(
    location = family$rare(moments$mean, y, frequency, trials, offset),
    spread = if (real) moments$sd else 1,
    width = max(2.5 * moments$sd, moments$reach, if (!real) 2.5)
  )
}

mean_spec <- function(j, family, table, book, typical) {
  name <- family$location
  response <- among_responses(j, table)
  predictor_spec(table$mean, table$frequency, book, name, "b", family$link, typical, response)
}
