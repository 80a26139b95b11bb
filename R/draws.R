#' Draws of a fit
#'
#' The posterior draws in base R's forms and in those of the posterior package. The `mcmc_*()` plots
#' of bayesplot take any of them, or the fit itself. Random effects are among them if there are at
#' most 2,000, and otherwise when you ask for them by name, as in `variable = "r_id[7,Intercept]"`.
#'
#' @param x A fit.
#' @param variable A character vector of names, with or without their indices, or `NULL` for all.
#' @param regex `TRUE` to read `variable` as regular expressions.
#' @param row.names,optional,stringsAsFactors As in [as.data.frame()].
#' @param ... Passed from the other methods to `as.array()`, where it must be empty.
#' @return An iterations by chains by variables array; a matrix or data frame with a row per draw,
#'   chain after chain; or a `draws` object.
#' @examples
#' fit <- fit_mixture(n_buy ~ 1, sweets)
#' head(as.data.frame(fit, variable = "lambda"))
#' dim(as.array(fit))
#' @export
as.array.mazeru_fit <- function(x, variable = NULL, regex = FALSE, ...) {
  check_no_dots(...)
  check_fit(x)
  variable <- variable %||% plotted_variables(parent.frame(), x$summary$variable)
  if (is.null(variable)) {
    listed <- has_effects(x) && effect_count(x) <= limits$listed_effects
    return(if (listed) with_variables(x$draws, effect_draws(x), nrow(x$summary) - 2) else x$draws)
  }
  matches <- match_variables(variable, regex, x$summary$variable)
  draws <- x$draws[, , unique(unlist(matches)), drop = FALSE]
  found <- lengths(matches) > 0
  if (has_effects(x) && (regex || !all(found))) {
    matches <- match_variables(variable, regex, unlist(lapply(effect_labels(x), effect_names)))
    found <- found | lengths(matches) > 0
    if (any(lengths(matches) > 0)) {
      draws <- with_variables(draws, effect_draws(x, unique(unlist(matches))))
    }
  }
  if (all(found)) draws else with_variables(draws, individual_draws(x, variable[!found]))
}

# An array of draws with the columns of a matrix as further variables, `after` so many.
with_variables <- function(draws, columns, after = dim(draws)[3]) {
  names <- append(dimnames(draws)$variable, colnames(columns), after)
  first <- seq_len(dim(draws)[3]) <= after
  array(
    c(draws[, , first], columns, draws[, , !first]),
    c(dim(draws)[1:2], length(names)),
    list(iteration = NULL, chain = NULL, variable = names)
  )
}

# For each of a user's names or patterns, the places in `stored` that it stands for.
match_variables <- function(variable, regex, stored) {
  if (!is.character(variable) || length(variable) == 0 || anyNA(variable)) {
    refuse("{.arg variable} must be names of variables.")
  }
  if (check_flag(regex)) lapply(variable, match_pattern, stored) else match_names(variable, stored)
}

# For each name, its place in `stored`; or the places of all its elements, if it has no index.
match_names <- function(names, stored) {
  places <- as.list(match(names, stored))
  bare <- is.na(places)
  places[bare] <- lapply(names[bare], function(name) which(startsWith(stored, paste0(name, "["))))
  places
}

match_pattern <- function(pattern, stored) {
  tryCatch(suppressWarnings(grep(pattern, stored)), error = function(e) {
    refuse(c(
      "{.val {pattern}} is not a regular expression.",
      i = "For names with brackets, use {.code regex = FALSE}."
    ))
  })
}

#' @rdname as.array.mazeru_fit
#' @export
as.matrix.mazeru_fit <- function(x, ...) {
  draws <- as.array(x, ...)
  matrix(draws, draw_count(x), dimnames = list(draw = NULL, variable = dimnames(draws)$variable))
}

#' @rdname as.array.mazeru_fit
#' @export
as.data.frame.mazeru_fit <- function(
  x,
  row.names = NULL, # nolint: object_name_linter.
  optional = FALSE,
  ...,
  stringsAsFactors = FALSE # nolint: object_name_linter.
) {
  as.data.frame(as.matrix(x, ...), row.names, optional, stringsAsFactors = stringsAsFactors)
}

# nolint start: object_name_linter, object_length_linter.

#' @rdname as.array.mazeru_fit
#' @exportS3Method posterior::as_draws
as_draws.mazeru_fit <- function(x, ...) posterior::as_draws_array(as.array(x, ...))

#' @rdname as.array.mazeru_fit
#' @exportS3Method posterior::as_draws_array
as_draws_array.mazeru_fit <- function(x, ...) as_draws.mazeru_fit(x, ...)

#' @rdname as.array.mazeru_fit
#' @exportS3Method posterior::as_draws_df
as_draws_df.mazeru_fit <- function(x, ...) posterior::as_draws_df(as_draws.mazeru_fit(x, ...))

#' @rdname as.array.mazeru_fit
#' @exportS3Method posterior::as_draws_matrix
as_draws_matrix.mazeru_fit <- function(x, ...) {
  posterior::as_draws_matrix(as_draws.mazeru_fit(x, ...))
}

#' @rdname as.array.mazeru_fit
#' @exportS3Method posterior::as_draws_list
as_draws_list.mazeru_fit <- function(x, ...) posterior::as_draws_list(as_draws.mazeru_fit(x, ...))

#' @rdname as.array.mazeru_fit
#' @exportS3Method posterior::as_draws_rvars
as_draws_rvars.mazeru_fit <- function(x, ...) posterior::as_draws_rvars(as_draws.mazeru_fit(x, ...))

#' @exportS3Method posterior::variables
variables.mazeru_fit <- function(x, ...) {
  posterior::variables(as_draws.mazeru_fit(x), ...)
}

#' @exportS3Method posterior::ndraws
ndraws.mazeru_fit <- function(x) draw_count(check_fit(x))

#' @exportS3Method posterior::nchains
nchains.mazeru_fit <- function(x) check_fit(x)$sampling$chains

#' @exportS3Method posterior::niterations
niterations.mazeru_fit <- function(x) check_fit(x)$sampling$iter_sampling

# nolint end

# The draws to use: all in order, those named, or some at random.
choose_draws <- function(fit, ndraws = NULL, draw_ids = NULL) {
  count <- draw_count(fit)
  if (!is.null(ndraws)) {
    if (!is.null(draw_ids)) {
      refuse("Give {.arg ndraws} or {.arg draw_ids}, not both.")
    }
    return(sort(sample.int(count, check_whole(ndraws, max = count))))
  }
  if (is.null(draw_ids)) seq_len(count) else check_indices(draw_ids, count)
}

# At most `count` draws, evenly spaced, for summaries that should not depend on the seed.
spaced_draws <- function(fit, count) spaced(seq_len(draw_count(fit)), count)
