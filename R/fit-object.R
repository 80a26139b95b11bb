# The list that a fit is, and its check.

# Raise this, with a migration, when the list changes.
fit_format <- 2L

new_fit <- function(class, draws, variables, summary, sampling, ...) {
  attributes(draws) <- list(
    dim = c(sampling$iter_sampling, sampling$chains, length(variables)),
    dimnames = list(iteration = NULL, chain = NULL, variable = variables)
  )
  summary <- new_frame(c(list(variable = variables), summary))
  structure(
    list(format = fit_format, draws = draws, summary = summary, sampling = sampling, ...),
    class = c(class, "mazeru_fit")
  )
}

draw_count <- function(fit) fit$sampling$chains * fit$sampling$iter_sampling

check_fit <- function(fit, class = "mazeru_fit") {
  if (!inherits(fit, class) || !is.list(fit)) {
    refuse("This needs a fit from {.fn {fitters(class)}}, not {.cls {class(fit)[1]}}.")
  }
  format <- fit[["format"]]
  if (is.numeric(format) && isTRUE(format > fit_format)) {
    refuse(c(
      "This fit was saved by a newer version of mazeru, in format {format}; this version reads
       up to format {fit_format}.",
      i = "Update the package."
    ))
  }
  if (!isTRUE(tryCatch(has_intact_draws(fit) && is_intact(fit), error = function(e) FALSE))) {
    refuse_damaged()
  }
  invisible(fit)
}

refuse_damaged <- function() {
  refuse(c(
    "This fit is damaged: its parts do not agree.",
    i = "Fit the model again, and do not edit the result."
  ))
}

# Checks the parts that every kind of fit has.
has_intact_draws <- function(fit) {
  size <- c(fit$sampling$iter_sampling, fit$sampling$chains, nrow(fit$summary))
  all(
    isTRUE(fit[["format"]] %in% seq_len(fit_format)),
    is.double(fit$draws),
    identical(dim(fit$draws), size),
    identical(as.character(dimnames(fit$draws)$variable), fit$summary$variable),
    summary_columns %in% names(fit$summary),
    !anyNA(fit$draws)
  )
}

fitters <- function(class) {
  mixtures <- c(unname(vapply(zero_parts, `[[`, "", "verb")), "fit_choice")
  switch(class, mazeru_mixture = mixtures, mazeru_lda = "fit_lda", c(mixtures, "fit_lda"))
}

diagnostic_columns <- c("rhat", "ess_bulk", "ess_tail")

summary_columns <- c("variable", "mean", "median", "sd", "mad", "q5", "q95", diagnostic_columns)

is_intact <- function(fit) UseMethod("is_intact")

#' @export
is_intact.mazeru_mixture <- function(fit) {
  table <- fit$table
  parts <- c(
    "arguments",
    "recipe",
    "table",
    "spec",
    "priors",
    "dropped",
    "nuts",
    "modes",
    "spare"
  )
  all(
    parts %in% names(fit),
    fit$format == 1 || identical(ncol(fit$coordinates), draw_count(fit)),
    fit$format == 1 || identical(fit$spec$variables$name, utils::head(fit$summary$variable, -2)),
    identical(fit$spec$k, fit$arguments$k),
    length(table$index) == nrow(fit$arguments$data),
    is.data.frame(fit$arguments$data),
    identical(nrow(table$y), length(table$frequency)),
    length(fit$effects) == length(fit$spec$grouped),
    length(fit$modes) == draw_count(fit),
    setequal(fit$recipe$family, fit$arguments$family),
    fit$arguments$family %in% names(families)
  )
}
