# Terms with one coefficient for all components. They join the formula of the mean, and their
# columns come last in its model matrix.

# Each term as its sorted variables, so that `a:b` is `b:a`.
term_keys <- function(terms) {
  factors <- attr(terms, "factors")
  key <- function(term) paste(sort(rownames(factors)[factors[, term] > 0]), collapse = ":")
  vapply(attr(terms, "term.labels"), key, "", USE.NAMES = FALSE)
}

# Moves `parts$shared` into `parts$mean`, and says in `shared` which of its terms those are.
with_shared_terms <- function(recipe) {
  parts <- recipe$parts
  if (is.null(parts$shared)) {
    return(recipe)
  }
  terms <- lapply(parts[c("mean", "shared")], function(rhs) parsed_terms(formula_of(rhs)))
  intercepts <- vapply(terms, attr, 0L, "intercept")
  recipe$shared <- list(terms = term_keys(terms$shared), intercept = diff(intercepts) > 0)
  if (length(recipe$shared$terms) == 0 && !recipe$shared$intercept && !has_shared_effects(recipe)) {
    refuse(c(
      "{.arg shared} has no terms to share.",
      i = "For one intercept, take it out of the formula: {.code y ~ 0 + x, shared = ~1}."
    ))
  }
  both <- call("+", call("(", parts$mean), call("(", parts$shared))
  recipe$parts$mean <- call("+", both, as.double(intercepts[["mean"]]))
  recipe$parts$shared <- NULL
  recipe
}

has_shared_effects <- function(recipe) any(vapply(recipe$grouped, `[[`, TRUE, "shared"))

# A factor of the components' own has a column for every level, and so leaves no intercept to share.
shares_intercept <- function(shared, terms, factors) {
  own <- setdiff(term_keys(terms), shared$terms)
  isTRUE(shared$intercept) && !any(own %in% names(factors))
}

# Which columns of the model matrix `x` are shared.
shared_columns <- function(x, shared, terms) {
  c(isTRUE(shared$intercept), term_keys(terms) %in% shared$terms)[attr(x, "assign") + 1]
}
