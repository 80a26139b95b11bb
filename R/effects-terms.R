# Which grouped terms a prediction uses, and which of their factors may have new levels.

# The fit, set to predict with the terms in `re_formula`, and to accept new levels or not. Anyone
# may have a `history`.
choose_effects <- function(fit, re_formula, allow_new_levels = FALSE, history = NULL) {
  if (!is.null(history)) {
    fit <- with_new_customers(check_fit(fit))
  }
  check_fit(fit)
  if (check_flag(allow_new_levels)) {
    fit$recipe$open_factors <- names(fit$recipe$levels)
  }
  if (is.null(re_formula)) fit else keep_terms(fit, kept_terms(re_formula, fit$recipe$grouped))
}

# The fit with its other grouped terms dropped, and with only the variables that it still needs.
keep_terms <- function(fit, kept) {
  recipe <- fit$recipe
  for (i in which(!kept)) {
    recipe$grouped[[i]]$dropped <- TRUE
  }
  recipe$variables <- recipe$variables[names(recipe$variables) %in% needed_variables(recipe)]
  replace(fit, "recipe", list(recipe))
}

kept_terms <- function(re_formula, grouped) {
  texts <- vapply(grouped, term_text, "")
  if (identical(re_formula, NA)) {
    return(logical(length(texts)))
  }
  if (!is_one_sided(re_formula) || !is.numeric(fixed_terms(re_formula[[2]]))) {
    refuse("{.arg re_formula} must be NULL, NA or a formula such as {.code ~ (1 | id)}.")
  }
  key <- function(term) {
    terms <- parsed_terms(formula_of(term$rhs))
    toString(c(attr(terms, "intercept"), sort(term_keys(terms)), "|", sort(names(term$by))))
  }
  keys <- vapply(grouped, key, "")
  asked <- grouped_terms(list(mean = re_formula[[2]]))
  for (term in Filter(function(term) !key(term) %in% keys, asked)) {
    refuse(c(
      "{.arg re_formula} has {.code {term_text(term)}}, which is no term of the model.",
      i = if (length(texts) > 0) "It has {.code {unique(texts)}}."
    ))
  }
  keys %in% vapply(asked, key, "")
}

needed_variables <- function(recipe) {
  grouped <- Filter(is_in_use, recipe$grouped)
  sides <- c(recipe$parts, lapply(grouped, `[[`, "rhs"))
  c(names(covariates_in(sides)), names(level_variables(grouped)))
}

# The fit, set to accept customers that it has not seen.
with_new_customers <- function(fit) {
  if (has_effects(fit)) {
    fit$recipe$open_factors <- union(fit$recipe$open_factors, customer_factor(fit))
  }
  fit
}

in_use <- function(fit) vapply(fit$recipe$grouped, is_in_use, TRUE)

has_dropped_terms <- function(fit) !all(in_use(fit))

# Whether the customers of a growth mixture are predicted with their own effects.
has_own_effects <- function(fit) {
  any(term_scopes(fit) == "unit" & vapply(source_terms(fit), is_in_use, TRUE))
}
