#' Posterior predictive checks
#'
#' Any of bayesplot's `ppc_*()` plots, with the observations, their replicates and any grouping
#' lined up: dropped rows are left out, and a row with a frequency is repeated. Call it as
#' `bayesplot::pp_check()`. Rootograms and bars end at the largest observed count, or where 99.9% of
#' the replicates do if that is further.
#'
#' @inheritParams posterior_predict.mazeru_mixture
#' @param object A fit.
#' @param type A string: the name of a plot without `ppc_`, such as `"bars"`, `"rootogram"`,
#'   `"stat_grouped"` or `"loo_pit_qq"`.
#' @param ndraws A whole number, or `NULL`: a few for plots that show each replicate, and otherwise
#'   up to 1,000; fewer on large data. Plots that use LOO weights take all.
#' @param group,x The name of a column that the fit used or that `newdata` has, or a vector with a
#'   value per input row; for the plots that take them.
#' @param max_rows A whole number, or `Inf`. Of more observations, a random sample of this many is
#'   checked, as the caption then says.
#' @param ... Passed to the plot.
#' @return A ggplot.
#' @examples
#' \donttest{
#' fit <- fit_zip(n_buy ~ 1, sweets, k = 2)
#' bayesplot::pp_check(fit, type = "rootogram")
#' bayesplot::pp_check(fit, type = "stat_grouped", group = sweets$age > 45, binwidth = 0.05)
#' }
#' @exportS3Method bayesplot::pp_check
pp_check.mazeru_fit <- function( # nolint: object_name_linter.
  object,
  type = "dens_overlay",
  ndraws = NULL,
  ...,
  newdata = NULL,
  draw_ids = NULL,
  group = NULL,
  x = NULL,
  resp = NULL,
  conditional = FALSE,
  max_rows = 50000
) {
  check_fit(object)
  if (is.character(type)) {
    type <- sub("^ppc_", "", type)
  }
  type <- check_choice(type, sub("^ppc_", "", as.character(bayesplot::available_ppc())))
  plot <- getExportedValue("bayesplot", paste0("ppc_", type))
  wanted <- formals(plot)
  cases <- sampled_cases(checked_cases(object, newdata, resp), max_rows)
  arguments <- list(y = cases$y)
  if (any(c("lw", "psis_object") %in% names(wanted))) {
    if (!is.null(c(newdata, ndraws, draw_ids, object$table$group))) {
      refuse("{.val {type}} needs all draws of the fitted rows, from a fit without {.arg group}.")
    }
    arguments <- c(arguments, loo_arguments(object, cases, names(wanted)))
  } else if (is.null(draw_ids)) {
    ndraws <- ndraws %||% default_replicates(type, draw_count(object), length(cases$rows))
  }
  columns <- list(group = group, x = x)
  for (name in plot_columns(columns, wanted, type)) {
    arguments[[name]] <- case_values(columns[[name]], name, object, newdata, cases)
  }
  draw_ids <- choose_draws(object, ndraws, draw_ids)
  if (shows_each_replicate(type)) {
    # bayesplot and ggplot2 hold about 20 numbers for each value that they are given.
    check_cells(
      prod(20, length(draw_ids), length(cases$rows)),
      "The plot",
      "Lower {.arg ndraws} or {.arg max_rows}, or use {.val stat}."
    )
  }
  arguments$yrep <- cases$replicate(draw_ids, conditional, cases$rows)
  result <- if (type %in% c("rootogram", "bars", "bars_grouped")) {
    plot_likely_counts(plot, arguments, ...)
  } else {
    rlang::exec(plot, !!!arguments, ...)
  }
  result + caption(cases$remark)
}

# At most `max_rows` of the cases, with a `remark` if that is not all.
sampled_cases <- function(cases, max_rows) {
  count <- length(cases$rows)
  if (identical(max_rows, Inf) || count <= check_whole(max_rows)) {
    return(cases)
  }
  kept <- sort(sample.int(count, max_rows, useHash = max_rows <= count / 2))
  cases[c("rows", "y")] <- list(cases$rows[kept], cases$y[kept])
  cases$remark <- phrase(
    "A random sample of %s of the %s observations.",
    with_commas(max_rows),
    with_commas(count)
  )
  cases
}

# bayesplot draws every count up to the largest of all replicates, which can dwarf the data.
plot_likely_counts <- function(plot, arguments, ...) {
  likely <- stats::quantile(spaced(arguments$yrep, 1e5), 0.999, na.rm = TRUE, type = 1)
  limit <- max(arguments$y, likely)
  if (!any(arguments$yrep > limit, na.rm = TRUE)) {
    return(rlang::exec(plot, !!!arguments, ...))
  }
  # The far counts pile up out of sight, which saves tabulating them.
  arguments$yrep <- pmin(arguments$yrep, ceiling(1.2 * limit) + 3)
  rlang::exec(plot, !!!arguments, ...) + ggplot2::coord_cartesian(xlim = c(-0.5, limit + 0.5))
}

# Which of the `columns` a plot with the arguments `wanted` is given, or cannot do without.
plot_columns <- function(columns, wanted, type) {
  given <- names(Filter(Negate(is.null), columns))
  for (name in setdiff(given, names(wanted))) {
    refuse("The plot {.val {type}} takes no {.arg {name}}.")
  }
  union(given, intersect(names(columns), names(Filter(rlang::is_missing, as.list(wanted)))))
}

# The importance weights of the cases, in the form that the plot takes.
loo_arguments <- function(fit, cases, wanted) {
  rows <- fit$table$index[cases$rows]
  check_psis_size(fit, rows)
  psis <- importance_weights(fit, rows, with_all_draws(loo_columns(fit)))
  warn_of_pareto_k(psis)
  if ("lw" %in% wanted) list(lw = stats::weights(psis)) else list(psis_object = psis)
}

# Whether a plot gives each replicate a line, or a panel.
shows_each_replicate <- function(type) {
  grepl("overlay|^(error_)?(hist|dens|dots|boxplot|freqpoly|scatter|binned)(_grouped)?$", type) &&
    !startsWith(type, "loo_")
}

default_replicates <- function(type, draws, rows) {
  if (shows_each_replicate(type)) {
    min(draws, if (grepl("overlay", type)) 30 else 8, max(2, 4e5 %/% rows))
  } else {
    min(draws, 1000, max(8, 3e6 %/% rows))
  }
}

# The observations to check: their input `rows` of `size`, their `y`, and a function for the
# replicates of some of those rows.
checked_cases <- function(fit, newdata, resp) UseMethod("checked_cases")

#' @export
checked_cases.mazeru_mixture <- function(fit, newdata, resp) {
  y <- observed(fit, table_for(fit, newdata, na_action = "exclude"))[, response_number(fit, resp)]
  rows <- repeated_rows(y, if (is.null(newdata)) fit$arguments$weights)
  replicate <- function(draw_ids, conditional, kept = rows) {
    classes <- classes_for(fit, newdata, conditional)
    table <- prediction_table(fit, newdata, classes, na_action = "exclude")
    # An alternative is drawn together with the rest of its set.
    sets <- table[["set"]][table$index]
    drawn <- if (is.null(sets)) kept else which(sets %in% sets[kept])
    values <- draws_of(fit, table, "replicate", draw_ids, classes, rows = table$index[drawn])
    values <- pick_response(values, fit, resp)
    if (is.null(sets)) values else values[, match(kept, drawn), drop = FALSE]
  }
  list(size = length(y), rows = rows, y = y[rows], replicate = replicate)
}

case_values <- function(values, arg, fit, newdata, cases) {
  columns <- newdata %||% fit$arguments$data
  if (is_string(values) && values %in% names(columns)) {
    values <- columns[[values]]
  }
  if (length(values) != cases$size) {
    refuse(c(
      "{.arg {arg}} must have a value for each of the {cases$size} rows, or name a column.",
      i = if (is.list(columns)) {
        "The columns at hand are {.field {names(columns)}}. For others, give their values."
      }
    ))
  }
  values[cases$rows]
}
