#' @rdname update.mazeru_mixture
#' @export
update.mazeru_lda <- function(object, formula., ...) { # nolint: object_name_linter.
  arguments <- refit_arguments(check_fit(object))
  changes <- collect_changes("fit_lda", ...)
  formula <- if (missing(formula.)) changes$values$formula else formula.
  changes$values$formula <- NULL
  given <- changes$values
  check_sweeps(given$method %||% arguments$method, given$iter_warmup, given$steps_per_draw)
  if (is_count_matrix(changes$values$data)) {
    formula <- changes$values$data
    changes$values$data <- NULL
  }
  if (is_count_matrix(formula)) {
    arguments[c("weights", "weights_expression", "data")] <- NULL
  } else if (inherits(formula, "formula") && !is.null(arguments$formula)) {
    formula <- update_formula(arguments, formula)$formula
  }
  if (!is.null(formula %||% changes$values$data)) {
    arguments$formula <- check_purchase_formula(formula %||% arguments$formula)
    arguments$cells <- NULL
  }
  fit_topics(apply_changes(arguments, changes, parent.frame()))
}
