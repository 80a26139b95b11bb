# The variables of a topic model. `theta` and `phi` come first, and are drawn from the fit's
# `archive` on demand; the rest are stored, as in any fit. A fit without an archive stores all.

topic_variable_count <- function(fit) {
  fit$arguments$k * (as.double(length(fit$customers)) + length(fit$items))
}

topic_variable_names <- function(fit) {
  k <- seq_len(fit$arguments$k)
  customers <- seq_along(fit$customers)
  c(
    paste0(paste0("theta[", customers), rep(paste0(",", k, "]"), each = length(customers))),
    paste0(paste0("phi[", k, ","), rep(paste0(seq_along(fit$items), "]"), each = length(k)))
  )
}

all_variable_names <- function(fit) {
  c(if (!is.null(fit$archive)) topic_variable_names(fit), fit$summary$variable)
}

# The `names` that a user's `variable` stands for, and their places among the `made` or the `stored`
# variables. `order` leads from those two, in turn, to the order asked for.
choose_topic_variables <- function(fit, variable, regex = FALSE) {
  stored <- fit$summary$variable
  # Naming millions of variables takes seconds.
  only_stored <- !is.null(variable) &&
    isFALSE(regex) &&
    all(lengths(match_variables(variable, regex, stored)) > 0)
  names <- if (only_stored) stored else all_variable_names(fit)
  places <- seq_along(names)
  if (!is.null(variable)) {
    matches <- match_variables(variable, regex, names)
    for (name in variable[lengths(matches) == 0]) {
      bases <- unique(c("theta", "phi", sub("\\[[0-9]*\\]$", "", stored)))
      refuse(c("The fit has no variable {.val {name}}.", i = "It has {.field {bases}}."))
    }
    places <- unique(unlist(matches))
  }
  c(list(names = names[places]), split_places(places, length(names) - length(stored)))
}

split_places <- function(places, made_count) {
  made <- places <= made_count
  list(made = places[made], stored = places[!made] - made_count, order = order(order(!made)))
}

ask_topic_core <- function(fit, core_function, table, draw_ids, ...) {
  fit <- current_format(fit)
  source <- list(archive = fit$archive, draws = fit$draws, count = draw_count(fit))
  ask_core(fit, core_function, table, fit$model, c(source, list(draw_ids = draw_ids, ...)))
}

made_variables <- function(fit, places, ..., draw_ids = choose_draws(fit)) {
  ask_topic_core(fit, core_lda_variables, fit$table, draw_ids, variables = as.integer(places), ...)
}

# The draws of an approximation are independent by construction.
without_diagnostics <- function(summary, approximate) {
  if (approximate) {
    summary[diagnostic_columns] <- list(rep(NA_real_, length(summary$mean)))
  }
  summary
}

#' @export
as.array.mazeru_lda <- function(x, variable = NULL, regex = FALSE, ...) {
  if (is.null(check_fit(x)$archive)) {
    return(NextMethod())
  }
  check_no_dots(...)
  chosen <- choose_topic_variables(x, variable %||% plotted_variables(parent.frame()), regex)
  size <- c(dim(x$draws)[1:2], length(chosen$names))
  check_cells(prod(size), "The draws", "Choose some with {.arg variable}.")
  draws <- c(made_variables(x, chosen$made), x$draws[, , chosen$stored])
  dim(draws) <- size
  if (is.unsorted(chosen$order)) {
    draws <- draws[, , chosen$order, drop = FALSE]
  }
  dimnames(draws) <- list(iteration = NULL, chain = NULL, variable = chosen$names)
  draws
}

#' @export
summary.mazeru_lda <- function(object, variable = NULL, ...) {
  if (is.null(check_fit(object)$archive)) {
    return(NextMethod())
  }
  check_no_dots(...)
  chosen <- choose_topic_variables(object, variable)
  made <- made_variables(object, chosen$made, chains = object$sampling$chains)
  columns <- Map(
    function(made, stored) c(made, stored[chosen$stored])[chosen$order],
    without_diagnostics(made, object$approximate),
    object$summary[names(made)]
  )
  new_frame(c(list(variable = chosen$names), columns))
}

#' @export
coef.mazeru_lda <- function(object, complete = TRUE, ...) {
  stored <- NextMethod()
  if (is.null(object$archive)) {
    return(stored)
  }
  c(stats::setNames(object$means, topic_variable_names(object)), stored)
}

#' @exportS3Method posterior::variables
variables.mazeru_lda <- function(x, ...) { # nolint: object_name_linter.
  if (...length() > 0) NextMethod() else all_variable_names(check_fit(x))
}

#' @export
central_intervals.mazeru_lda <- function(fit, variables, prob) {
  if (is.null(fit$archive)) {
    return(NextMethod())
  }
  places <- split_places(variables, length(fit$means))
  made <- matrix(made_variables(fit, places$made, reduction = "interval", prob = prob), 3)
  stored <- if (length(places$stored) > 0) central_intervals.mazeru_fit(fit, places$stored, prob)
  list(
    lower = c(made[2, ], stored$lower)[places$order],
    upper = c(made[3, ], stored$upper)[places$order]
  )
}
