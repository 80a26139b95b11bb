# Reads the argument `family`, and gives each response its own.

# The name of one family, or of one for each response.
family_names <- function(family, zeros) {
  several <- is.vector(family) && length(family) > 0
  names <- vapply(if (several) as.list(family) else list(family), family_name, "")
  if (zeros != "none" && !zeros %in% unlist(lapply(families[names], `[[`, "zeros"))) {
    refuse_zero_part(names[[1]], zeros)
  }
  names
}

# glmmTMB's names.
family_aliases <- c(nbinom1 = "negbin1", nbinom2 = "negbin", betabinomial = "beta_binomial")

# The name of a family that was given by name, or as one of R's family objects.
family_name <- function(family) {
  if (is.function(family)) {
    # `gamma` and `beta` without quotes are base R's mathematical functions.
    name <- Filter(function(name) identical(family, get(name, baseenv())), c("gamma", "beta"))
    family <- if (length(name) > 0) name else tryCatch(family(), error = function(e) NULL)
  }
  link <- if (inherits(family, "family")) family$link
  name <- if (is.null(link)) family else family$family
  name <- if (is_string(name)) tolower(name)
  if (isTRUE(name %in% names(family_aliases))) {
    name <- family_aliases[[name]]
  }
  check_choice(name, names(families), arg = "family")
  if (!is.null(link) && link != families[[name]]$link) {
    refuse(c(
      "The {name} family is fitted with the {families[[name]]$link} link, not the {link} link.",
      i = "Use {.code family = \"{name}\"}."
    ))
  }
  name
}

refuse_zero_part <- function(name, zeros) {
  allowed <- families[[name]]$zeros
  verbs <- vapply(zero_parts[if (length(allowed) > 0) allowed else "none"], `[[`, "", "verb")
  suited <- names(Filter(function(family) zeros %in% family$zeros, families))
  refuse(c(
    "{.fn {zero_parts[[zeros]]$verb}} takes the families {.val {suited}}, not {.val {name}}.",
    i = "For {.val {name}}, use {.fn {verbs}}.",
    i = if (length(allowed) > 0) {
      "Such a family gives no zeros itself, so every zero is a hurdle's."
    },
    i = if (families[[name]]$support == "real") {
      "For zeros and positive amounts, use {.fn fit_hurdle} with {.val lognormal}."
    }
  ))
}

# The families in the order of the `responses`; one name if they all have the same.
match_families <- function(family, responses) {
  names <- names(responses)
  if (length(family) == 1 && (has_trials(family) || !any(names(family) %in% names))) {
    return(unname(family))
  }
  given <- names(family) %||% names[seq_along(family)]
  if (!identical(sort(given, na.last = TRUE), sort(names))) {
    refuse(c(
      "{.arg family} must be one family, or have one for each of the responses {.field {names}}.",
      i = if (!is.null(names(family))) "It names {.val {given}}.",
      i = suggest_families(responses)
    ))
  }
  family <- unname(family[match(names, given)])
  if (all(family == family[1]) && !has_trials(family[1])) family[1] else family
}

# Whole numbers that are never small, such as ages or grams, are measurements.
likely_family <- function(y) {
  if (!is.numeric(y)) {
    return("categorical")
  }
  counts <- !any(misfits(y, "count"), na.rm = TRUE) && any(y < 10, na.rm = TRUE)
  if (counts) "poisson" else "gaussian"
}

# Advice for a message: the families that would fit these columns.
suggest_families <- function(responses) {
  family <- deparse1(vapply(responses, likely_family, ""))
  paste0("These would fit the columns: family = ", gsub("([{}])", "\\1\\1", family), ".")
}

# Which values no family with this support could have, by their kind alone.
misfits <- function(y, support) {
  if (is.numeric(y) || is.logical(y)) {
    fractional <- without_residue(y) %% 1 > 0
    return(switch(support, count = fractional | y < 0, category = fractional, FALSE))
  }
  words <- !is.na(y) & is.na(suppressWarnings(as.numeric(iconv(as.character(y), sub = "?"))))
  support != "category" & if (any(words)) words else !is.na(y)
}

# One family for a whole table fails on a column of another kind. `rows` are the user's numbers.
check_common_family <- function(responses, family, rows) {
  if (length(responses) == 1 || length(family) > 1 || has_trials(family)) {
    return(invisible())
  }
  first <- vapply(responses, function(y) which(misfits(y, families[[family]]$support))[1], 0L)
  odd <- names(responses)[!is.na(first)]
  if (length(odd) > 0) {
    row <- first[[odd[1]]]
    refuse(c(
      "The {.val {family}} family does not fit the values in {.field {odd}}: row
       {rows[row] %||% row} of {.field {odd[1]}} is {.val {as.vector(responses[[odd[1]]][row])}}.",
      i = suggest_families(responses)
    ))
  }
}
