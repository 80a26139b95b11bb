#' @rdname update.mazeru_mixture
#' @export
update.mazeru_lda <- function(object, formula., ...) { # nolint: object_name_linter.
  arguments <- refit_arguments(topic_fit(object))
  changes <- collect_changes("fit_lda", ...)
  formula <- if (missing(formula.)) changes$values$formula else formula.
  changes$values$formula <- NULL
  given <- changes$values
  check_sweeps(given$method %||% arguments$method, given$iter_warmup, given$steps_per_draw)
  if (is_one_sided(given$prevalence)) {
    changes$values$prevalence <- update_part(arguments$prevalence, given$prevalence)
  }
  if (is_count_matrix(changes$values$data)) {
    formula <- changes$values$data
    changes$values$data <- NULL
  }
  if (is_count_matrix(formula)) {
    arguments[c("weights", "weights_expression", "data", "documents")] <- NULL
  } else if (inherits(formula, "formula") && !is.null(arguments$formula)) {
    formula <- update_formula(arguments, formula)$formula
  }
  # With the old matrix, new `data` are its documents' covariates.
  if (!is.null(formula %||% if (is.null(arguments$cells)) changes$values$data)) {
    arguments$formula <- check_purchase_formula(formula %||% arguments$formula)
    arguments$cells <- NULL
  }
  fit_topics(apply_changes(arguments, changes, parent.frame()))
}
