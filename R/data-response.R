# Checks the responses against the family, and lays them out for the core.

# A list with a vector per response; a matrix counts as its columns.
split_responses <- function(values) {
  parts <- lapply(names(values), function(name) {
    x <- values[[name]]
    if (!is.matrix(x)) {
      return(stats::setNames(list(x), name))
    }
    names <- colnames(x) %||% if (ncol(x) == 1) name else paste0(name, seq_len(ncol(x)))
    stats::setNames(matrix_columns(x), names)
  })
  do.call(c, parts)
}

without_residues <- function(responses, recipe) {
  discrete <- vapply(families_in(recipe, length(responses)), is_discrete, TRUE)
  responses[discrete] <- lapply(responses[discrete], without_residue)
  responses
}

check_responses <- function(responses, recipe, arguments) {
  if (has_trials(recipe$family) && length(responses) > 2) {
    refuse(c(
      "A binomial response is {.code cbind(successes, failures)}, or one column of 0 and 1.",
      i = "For several yes-or-no answers, use {.code family = \"categorical\"}."
    ))
  }
  check_common_family(responses, recipe$family, arguments$row_numbers)
  whole_unit <- recipe$per_group || identical(arguments$zi, "individual")
  if (allows_holes(responses, recipe) && (recipe$zeros == "zero_one" || whole_unit)) {
    refuse(c(
      "{.fn fit_zoib}, {.code zi_level = \"group\"} and {.code zi = \"individual\"} take one
       response.",
      i = "With several, {.fn fit_zip} and {.fn fit_hurdle} give each its own zero part."
    ))
  }
}

check_support <- function(y, name, rows, family, zeros) {
  if (!is.numeric(y) && !is.logical(y)) {
    refuse_text(y, name, rows)
  }
  y <- replace(as.double(y), is.na(y), NA)
  check <- function(bad, problem, advice = NULL) refuse_row(bad, name, y, rows, problem, advice)
  check(abs(y) > 1e100, "must be finite, and below 1e100")
  if (is_discrete(family)) {
    check(y < 0, "must hold counts, which cannot be negative")
    check(
      y != round(y),
      "must hold whole counts",
      "For amounts, use the family {.val gaussian}, {.val lognormal} or {.val gamma}; for
       proportions, {.val beta}, or {.val binomial} with the trials as {.arg weights}."
    )
    check(
      y > 1e12,
      "must hold counts of at most 1e12",
      "For larger ones, use the family {.val lognormal}."
    )
    return(y)
  }
  if (family$support == "positive") {
    check(y < 0, paste("cannot be negative for the", family$title, "family"))
    check(
      y == 0 & zeros == "none",
      "must be positive",
      "For amounts with zeros, use {.fn fit_hurdle}."
    )
  }
  if (family$support == "proportion") {
    check(y < 0 | y > 1, "must hold proportions from 0 to 1", "Divide percentages by 100.")
    edge <- switch(zeros, none = y == 0 | y == 1, hurdle = y == 1, FALSE)
    check(
      edge,
      "must lie strictly between 0 and 1",
      "For exact zeros and ones, use {.fn fit_zoib}."
    )
  }
  y
}

# The levels of each categorical response, and NULL for the others; or NULL if there is none.
learn_answers <- function(responses, used, recipe) {
  categorical <- supports_of(families_in(recipe, length(responses))) == "category"
  learn <- function(x, name, wanted) if (wanted) answer_levels(x[used & !is.na(x)], name)
  answers <- if (any(categorical)) Map(learn, responses, names(responses), categorical)
  if (all(categorical) && all(lengths(answers) < 2)) {
    refuse("{.field {names(responses)}} {?has/have} only one answer, so there is nothing to fit.")
  }
  answers
}

# Numbers keep their values, so that replicates look like the data.
answer_levels <- function(x, name) {
  levels <- if (is.factor(x)) levels(droplevels(x)) else sort(unique(x))
  if (!is.factor(x) && !is.character(x) && all(levels %in% 0:1)) {
    levels <- 0:1
  }
  note_lookalikes(levels, name)
  odd <- any(misfits(levels, "category") | is.infinite(levels))
  if (length(levels) > limits$levels || odd) {
    refuse(c(
      "{.field {name}} must be a factor, text or whole numbers, with at most {limits$levels}
       levels.",
      i = "For measurements, use {.code family = \"gaussian\"}."
    ))
  }
  levels
}

# The core's `y` and `trials`.
response_matrix <- function(responses, rows, recipe) {
  paired <- has_trials(recipe$family)
  if (paired) {
    responses <- as_successes(responses, rows, recipe)
  }
  column <- function(x, name, family, levels) {
    if (family$support == "category") {
      answers <- apply_levels(if (is.logical(x)) as.integer(x) else x, name, as.character(levels))
      return(as.integer(answers) - 1)
    }
    y <- check_support(x, name, rows, family, zeros_for(family, recipe$zeros))
    if (family$support == "successes" && !(paired && length(responses) == 2)) {
      advice <- "For several trials, the only response is {.code cbind(successes, failures)}."
      refuse_row(y > 1, name, y, rows, "must be 0 or 1", advice)
    }
    y
  }
  families <- families_in(recipe, length(responses))
  levels <- recipe$answers %||% list(NULL)
  y <- do.call(cbind, Map(column, responses, names(responses), families, levels))
  if (!paired) {
    return(list(y = y))
  }
  list(y = y[, 1, drop = FALSE], trials = if (ncol(y) == 2) rowSums(y) else rep(1, nrow(y)))
}

# The two levels of a binomial response that is a factor: failure, then success.
learn_outcomes <- function(responses, recipe) {
  y <- responses[[1]]
  if (!has_trials(recipe$family) || length(responses) > 1 || !is.factor(y)) {
    return(NULL)
  }
  levels <- levels(if (nlevels(y) > 2) droplevels(y) else y)
  if (length(levels) != 2) {
    refuse(c(
      "A binomial response needs two levels, but {.field {names(responses)}} has {length(levels)}.",
      i = "Say which count as a success, or use {.code family = \"categorical\"}."
    ))
  }
  levels
}

# Counts in place of a factor's two levels, or of proportions and their trials.
as_successes <- function(responses, rows, recipe) {
  y <- responses[[1]]
  name <- names(responses)[1]
  if (!is.null(recipe$outcomes)) {
    responses[[1]] <- as.integer(apply_levels(y, name, recipe$outcomes)) - 1
  } else if (isTRUE(recipe$proportions)) {
    trials <- check_support(responses[[2]], names(responses)[2], rows, families$binomial, "none")
    if (!is.numeric(y) && !is.logical(y)) {
      refuse_text(y, name, rows)
    }
    successes <- ifelse(trials == 0, 0, y * trials)
    refuse_row(successes < 0 | successes > trials, name, y, rows, "must be from 0 to 1")
    # The margin is that of `glm()`, for proportions that were rounded.
    problem <- "must be a whole number of successes over the trials in `weights`"
    refuse_row(abs(successes - round(successes)) > 1e-3, name, y, rows, problem)
    responses[1:2] <- list(round(successes), trials - round(successes))
  }
  responses
}

# Which rows are evidence about the components, and not only about the zero part.
reaches_components <- function(y, zeros) {
  switch(zeros, hurdle = y > 0, zero_one = y > 0 & y < 1, rep(TRUE, length(y)))
}
