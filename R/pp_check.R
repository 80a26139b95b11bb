#' Posterior predictive checks
#'
#' Any of bayesplot's `ppc_*()` plots, with the observations, their replicates and any grouping
#' lined up: dropped rows are left out, and a row with a frequency is repeated. Call it as
#' `bayesplot::pp_check()`.
#'
#' @inheritParams posterior_predict.mazeru_mixture
#' @param object A fit.
#' @param type A string: the name of a plot without `ppc_`, such as `"bars"`, `"rootogram"`,
#'   `"stat_grouped"` or `"loo_pit_qq"`.
#' @param ndraws A whole number, or `NULL`: a few for plots that show each replicate, and otherwise
#'   up to 1,000. Plots that use LOO weights take all.
#' @param group,x The name of a column that the fit used or that `newdata` has, or a vector with a
#'   value per input row; for the plots that take them.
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
  conditional = FALSE
) {
  check_fit(object)
  if (is.character(type)) {
    type <- sub("^ppc_", "", type)
  }
  type <- check_choice(type, sub("^ppc_", "", as.character(bayesplot::available_ppc())))
  plot <- getExportedValue("bayesplot", paste0("ppc_", type))
  wanted <- names(formals(plot))
  uses_loo <- any(c("lw", "psis_object") %in% wanted)
  object$arguments$na_action <- "exclude"
  cases <- checked_cases(object, newdata, resp)
  if (uses_loo) {
    if (!is.null(c(newdata, ndraws, draw_ids, object$table$group))) {
      refuse("{.val {type}} needs all draws of the fitted rows, from a fit without {.arg group}.")
    }
  } else if (is.null(draw_ids)) {
    ndraws <- ndraws %||% default_replicates(type, draw_count(object), length(cases$rows))
  }
  arguments <- list(
    y = cases$y,
    yrep = cases$replicate(choose_draws(object, ndraws, draw_ids), conditional)
  )
  if (uses_loo) {
    psis <- loo(object, save_psis = TRUE)$psis_object
    arguments <- c(
      arguments,
      if ("lw" %in% wanted) list(lw = stats::weights(psis)) else list(psis_object = psis)
    )
  }
  if ("group" %in% wanted) {
    arguments$group <- case_values(group, "group", object, newdata, cases)
  }
  if ("x" %in% wanted && !is.null(x)) {
    arguments$x <- case_values(x, "x", object, newdata, cases)
  }
  rlang::exec(plot, !!!arguments, ...)
}

default_replicates <- function(type, draws, rows) {
  each <- type %in%
    c(
      "hist",
      "dens",
      "dots",
      "boxplot",
      "freqpoly",
      "freqpoly_grouped",
      "scatter",
      "error_hist",
      "error_hist_grouped",
      "error_scatter",
      "error_binned"
    )
  min(
    draws,
    if (each) {
      8
    } else if (grepl("overlay", type)) {
      30
    } else {
      1000
    },
    max(8, 2e7 %/% rows)
  )
}

# The observations to check: their input `rows` of `size`, their `y`, and a function for replicates.
checked_cases <- function(fit, newdata, resp) UseMethod("checked_cases")

#' @export
checked_cases.mazeru_mixture <- function(fit, newdata, resp) {
  table <- table_for(fit, newdata)
  if (is.null(resp) && ncol(table$y) > 1) {
    refuse("Choose one of the responses {.val {colnames(table$y)}} with {.arg resp}.")
  }
  y <- observed(fit, table)[, response_number(fit, resp %||% 1)]
  rows <- repeated_rows(y, if (is.null(newdata)) fit$arguments$weights)
  replicate <- function(draw_ids, conditional) {
    classes <- classes_for(fit, newdata, conditional)
    table <- prediction_table(fit, newdata, classes)
    pick_response(
      draws_of(fit, table, "replicate", draw_ids, classes, rows = table$index[rows]),
      fit,
      resp
    )
  }
  list(size = length(y), rows = rows, y = y[rows], replicate = replicate)
}

#' @export
checked_cases.mazeru_lda <- function(fit, newdata, resp) {
  table <- known_pairs(fit, newdata)
  size <- length(table$index)
  rows <- if (is.null(newdata)) observation_rows(fit) else which(!is.na(table$index))
  table$index <- table$index[rows]
  list(
    size = size,
    rows = rows,
    y = item_scores(fit)[table$item[table$index]],
    replicate = function(draw_ids, conditional) item_replicates(fit, table, draw_ids)
  )
}

case_values <- function(values, arg, fit, newdata, cases) {
  columns <- newdata %||% fit$arguments$data
  if (is.character(values) && length(values) == 1 && values %in% names(columns)) {
    values <- columns[[values]]
  }
  if (length(values) != cases$size) {
    refuse(c(
      "{.arg {arg}} must have a value for each of the {cases$size} rows, or name a column.",
      i = "The columns at hand are {.field {names(columns)}}; {.arg newdata} can bring others."
    ))
  }
  values[cases$rows]
}
