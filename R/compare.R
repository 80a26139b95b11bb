# One criterion for each of several fits, as in `loo(a, b)`.

# The fits, named by the `labels` that the user typed: a call to `list()`.
named_fits <- function(..., labels) {
  fits <- list(...)
  given <- names(fits) %||% character(length(fits))
  others <- !vapply(fits, inherits, TRUE, "mazeru_fit")
  check_no_others(given[others])
  labels <- as.list(labels)[-1]
  typed <- vapply(labels, function(x) if (is.language(x)) deparse1(x) else "", "")
  names <- ifelse(given != "", given, ifelse(typed != "", typed, paste0("model", seq_along(fits))))
  stats::setNames(lapply(fits, check_fit), make.unique(names))
}

compare_fits <- function(fits, criterion) {
  loos <- Map(function(fit, name) structure(criterion(fit), model_name = name), fits, names(fits))
  if (length(loos) == 1) {
    return(loos[[1]])
  }
  structure(list(loos = loos, diffs = loo::loo_compare(loos)), class = "mazeru_comparison")
}

#' @export
print.mazeru_comparison <- function(x, ...) {
  print(x$diffs, ...)
  invisible(x)
}

# Equal for two fits exactly when they score the same observations, in the same units and order.
response_hash <- function(fit) {
  table <- fit$table
  rows <- counted_rows(fit)
  y <- if (inherits(fit, "mazeru_lda")) {
    id_text(fit$items)[table$item[table$index[rows]]]
  } else {
    as.double(observed(fit, table)[rows, ]) + 0
  }
  rlang::hash(list(y, table$group[table$index[rows]]))
}
