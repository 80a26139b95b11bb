# What a prediction is of: the whole model, one class of it, or one parameter. A `target` holds the
# core's name for the `quantity`, how it treats the `classes`, which part it reads, and the table
# of any `history`.

# `quantity` is what the verb gives unless `dpar` names a parameter.
prediction_target <- function(
  fit,
  quantity,
  newdata,
  conditional = FALSE,
  component = NULL,
  dpar = NULL,
  history = NULL
) {
  classes <- classes_for(check_fit(fit), newdata, conditional)
  component <- check_component(component, fit)
  check_conditioning(fit, conditional, history, c(component, dpar))
  if (quantity == "structural") {
    quantity <- structural_quantity(fit)
  }
  if (!is.null(history)) {
    history <- history_table(fit, history, newdata)
    classes <- if (is.null(fit$recipe$group)) "fresh" else "conditional"
    return(list(quantity = quantity, classes = classes, history = history))
  }
  if (is.null(dpar) && quantity != "linpred") {
    return(list(quantity = quantity, classes = component %||% classes))
  }
  if (!quantity %in% c("mean", "linpred")) {
    refuse("{.arg dpar} names a parameter, which has no observations: ask for the mean instead.")
  }
  parameter_target(fit, dpar %||% "mu", component, quantity == "linpred", classes)
}

# `part` is any component or parameter that was asked for.
check_conditioning <- function(fit, conditional, history, part) {
  given <- c("conditional", "history")[c(conditional, !is.null(history))]
  if (length(given) == 2) {
    refuse(c(
      "Give {.arg history} or {.code conditional = TRUE}, not both.",
      i = "To use the fitted rows as well, add them to {.arg history}."
    ))
  }
  if (length(given) > 0 && !is.null(part)) {
    refuse("{.arg {given}} infers the class, so it takes no {.arg component} or {.arg dpar}.")
  }
  if (length(given) > 0 && has_dropped_terms(fit)) {
    refuse("{.arg {given}} needs all the effects, so leave out {.arg re_formula}.")
  }
}

structural_quantity <- function(fit) {
  if (fit$arguments$zeros == "none") {
    refuse(c(
      "This model has no zero part, so no structural zeros.",
      i = "Use {.code type = \"zero\"}, or {.fn fit_zip}."
    ))
  }
  if (ncol(fit$table$y) > 1) "own_gate" else "structural"
}

check_component <- function(component, fit) {
  labels <- fit$recipe$labels
  if (is_string(component) && length(labels) > 0 && component %in% class_names(fit)) {
    return(match(component, class_names(fit)))
  }
  if (is.character(component)) {
    refuse(c(
      "{.arg component} must be the number of a class, from 1 to {fit$spec$k}.",
      i = if (length(labels) > 0) "Those of known class also go by {.val {labels}}.",
      i = "For a part of the model, use {.arg dpar}: one of {.val {names(parameters_of(fit))}}."
    ))
  }
  if (!is.null(component)) check_whole(component, max = fit$spec$k)
}

# What each name that `dpar` takes stands for.
parameters_of <- function(fit) {
  of_families <- function(field) unique(unlist(lapply(response_families(fit), `[[`, field)))
  named <- function(kind, names) stats::setNames(rep(kind, length(names)), names)
  c(
    named("location", union("mu", of_families("location"))),
    named("dispersion", of_families("dispersion")),
    named("nu", of_families("nu")),
    named("gate", fit$recipe$gates),
    named("weight", if (fit$spec$k > 1) "weight")
  )
}

parameter_target <- function(fit, dpar, component, linear, classes) {
  kinds <- parameters_of(fit)
  kind <- kinds[[check_choice(dpar, names(kinds))]]
  k <- fit$spec$k
  if (dpar %in% individual_variables(fit)[classes == "individual"]) {
    refuse("Each row has its own {.field {dpar}}: use {.code as.matrix(fit, variable = )}.")
  }
  common <- c("gate", if (identical(fit$arguments$dispersion, "shared")) "dispersion")
  if (!kind %in% common && is.null(component) && k > 1) {
    refuse(c(
      "Each of the {k} components has its own {.field {dpar}}: choose one with {.arg component}.",
      i = "For the mean over the components, use {.fn posterior_epred}."
    ))
  }
  if (kind == "weight" && linear) {
    refuse("The weights have no link of their own: ask for them on the scale of the response.")
  }
  list(
    quantity = if (ncol(fit$table$y) > 1) sub("gate", "own_gate", kind) else kind,
    classes = "fresh",
    component = component %||% 1L,
    gate = if (kind == "gate") match(dpar, fit$recipe$gates),
    linear = linear,
    # No parameter depends on a binomial's trials, so new rows need not give them.
    trials = 1
  )
}

# The model part that would hold the covariates of the parameter `dpar`.
part_of <- function(fit, dpar) {
  kind <- parameters_of(fit)[[dpar]]
  switch(kind, location = "mean", gate = dpar, weight = "mixing", kind)
}

target_table <- function(fit, newdata, target, ...) {
  prediction_table(fit, newdata, target$classes, target$history, trials = target$trials, ...)
}

# `draws_of()` or `reduce_draws()` for a target.
evaluate_target <- function(evaluator, fit, table, target, ...) {
  evaluator(
    fit,
    table,
    quantity = target$quantity,
    classes = target$classes,
    component = target$component,
    gate = target$gate,
    linear = target$linear,
    fill = target$fill,
    ...
  )
}
