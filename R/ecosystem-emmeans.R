# Methods for emmeans.
# nolint start: object_name_linter, object_length_linter.

#' @exportS3Method emmeans::recover_data
recover_data.mazeru_mixture <- function(object, data = NULL, ...) {
  # emmeans hides an error from here, but raises text as one.
  wanted <- tryCatch(emmeans_request(object, ...), mazeru_error = conditionMessage)
  if (is.character(wanted)) {
    return(wanted)
  }
  terms <- grid_terms(wanted$fit, wanted)
  # emmeans undoes any transformation that it finds on the left side.
  emmeans::recover_data(
    call("fit", if (wanted$of_response) stats::formula(object) else y ~ 1),
    terms,
    NULL,
    data = data %||% fitted_rows(object),
    params = setdiff(all.vars(terms), names(object$arguments$data))
  )
}

#' @exportS3Method emmeans::emm_basis
emm_basis.mazeru_mixture <- function(object, trms, xlev, grid, ...) {
  wanted <- emmeans_request(object, ...)
  linear <- wanted$type == "link"
  offset <- if (linear) 0 else requested_offset()
  table <- NULL
  with_offset <- function(rows) table <<- replace_offset(rows, wanted$part %||% "mean", offset)
  draws <- typed_draws(
    wanted$fit,
    grid_rows(wanted$fit, grid),
    wanted$type,
    wanted$draw_ids,
    wanted$component,
    wanted$dpar,
    wanted$resp,
    change = with_offset,
    trials = typical_trials(object)
  )
  basis <- if (linear && length(grid_effects(wanted$fit, wanted)) == 0) {
    linear_basis(table_part(table, wanted$part)$x[table$index, , drop = FALSE], draws)
  } else {
    # emmeans adds the user's offset to whatever it is given.
    list(X = diag(ncol(draws)), post.beta = draws - (offset %||% 0))
  }
  covariance <- stats::cov(basis$post.beta)
  # Cells that outnumber the parameters are collinear, and joint tests invert their covariance.
  diag(covariance) <- diag(covariance) * (1 + if (linear) 0 else 1e-10)
  c(
    basis,
    list(
      bhat = colMeans(basis$post.beta),
      nbasis = matrix(NA),
      V = covariance,
      dffun = function(k, dfargs) Inf,
      dfargs = list(),
      misc = if (linear) link_labels(object, wanted$dpar, wanted$resp) else list()
    )
  )
}

# What the user's arguments ask for: a `type` of `typed_draws()`, and the `part` that it depends on.
emmeans_request <- function(
  fit,
  ...,
  component = NULL,
  dpar = NULL,
  resp = NULL,
  epred = NULL,
  mode = NULL,
  lin.pred = FALSE,
  ndraws = NULL,
  draw_ids = NULL,
  re_formula = NA,
  allow_new_levels = FALSE
) {
  check_emmeans_dots(...names())
  fit <- choose_effects(fit, re_formula, allow_new_levels)
  if (!is.null(mode) && !is.null(c(dpar, epred))) {
    refuse("Give either {.arg mode}, or {.arg dpar} and {.arg epred}.")
  }
  component <- check_component(component, check_fit(fit))
  wanted <- if (is.null(mode)) {
    mixed <- identical(dpar, "weight") || (is.null(c(component, dpar)) && fit$spec$k > 1)
    list(type = if (check_flag(epred %||% mixed, "epred")) "response" else "link", dpar = dpar)
  } else {
    pscl_mode(fit, mode, check_flag(lin.pred))
  }
  if (isTRUE(lin.pred) && wanted$type != "link") {
    refuse("{.arg lin.pred} goes with the modes {.val count} and {.val zero}.")
  }
  check_grid_has_answer(fit, wanted)
  dpar <- wanted$dpar %||% if (wanted$type == "link") "mu"
  if (!is.null(dpar)) {
    wanted$dpar <- check_choice(dpar, names(parameters_of(fit)))
    wanted$part <- part_of(fit, dpar)
  }
  c(
    wanted,
    list(
      fit = fit,
      component = component,
      resp = response_number(fit, resp),
      draw_ids = steady_draws(fit, ndraws, draw_ids),
      of_response = wanted$type != "zero" && identical(wanted$part %||% "mean", "mean")
    )
  )
}

check_grid_has_answer <- function(fit, wanted) {
  if (is_choice(fit) && wanted$type != "link" && !identical(wanted$dpar, "weight")) {
    refuse(c(
      "A grid has no sets to choose from, so emmeans gives only utilities.",
      i = "Name a {.arg component}, and use {.fn predict} for shares."
    ))
  }
}

check_emmeans_dots <- function(given) {
  if (any(c("vcov", "vcov.") %in% given)) {
    refuse("The draws carry the uncertainty, so there is no {.arg vcov.} to replace.")
  }
  # These are options of a grid, which no function has for arguments.
  options <- c(
    "adjust", "avgd.over", "by.vars", "delta", "estName", "estType", "famSize", "infer", "initMesg",
    "inv.lbl", "methDesc", "predict.type", "pri.vars", "submodel", "tran.mult", "tran.offset",
    "tran2", "misc", "options"
  )
  # Older versions of `emtrends()` spill the data's columns among the arguments.
  given <- grep("^data\\.", given, value = TRUE, invert = TRUE)
  check_passed_on(given, "emmeans", "^(emm_basis|recover_data)\\.|brms|stan", options)
}

pscl_mode <- function(fit, mode, linear) {
  mode <- check_choice(mode, c("link", "response", "count", "zero", "prob0"))
  if (mode == "zero" && fit$arguments$zeros != "inflated") {
    refuse(c(
      "{.code mode = \"zero\"} is for {.fn fit_zip}.",
      i = "Use {.code mode = \"prob0\"} for the probability of a zero, or {.arg dpar}."
    ))
  }
  switch(
    mode,
    count = list(type = if (linear) "link" else "count"),
    zero = list(type = if (linear) "link" else "response", dpar = "zi"),
    prob0 = list(type = "zero"),
    list(type = mode)
  )
}

# nolint end

link_labels <- function(fit, dpar, resp) {
  kind <- parameters_of(fit)[[dpar]]
  link <- switch(kind, location = response_link(fit, resp), gate = "logit", "log")
  if (link == "identity" || is_choice(fit)) list() else list(tran = link, inv.lbl = "response")
}

# The terms that a request depends on. emmeans adds a linear predictor's offset itself; for any
# other request, an offset's columns are covariates like the rest.
grid_terms <- function(fit, wanted) {
  env <- formula_env(fit$arguments$captured)
  parts <- fit$recipe$parts
  parts <- parts[intersect(wanted$part %||% names(parts), names(parts))]
  for (term in grid_effects(fit, wanted)) {
    parts <- c(parts, term$rhs, lapply(term$by, function(x) call("factor", x)))
  }
  rhs <- Reduce(function(a, b) call("+", a, call("(", b)), parts, 1)
  terms <- stats::terms(formula_of(rhs, env = env))
  variables <- term_variables(terms)
  frozen <- unname(Map(`%||%`, fit$recipe$variables[names(variables)], variables))
  attr(terms, "predvars") <- as.call(c(quote(list), frozen))
  # An offset is evaluated from the variables, with neither the predvars nor the environment.
  own <- Filter(function(x) !is.function(x) || !is_package_function(x), as.list(env))
  for (i in attr(terms, "offset")) {
    attr(terms, "variables")[[i + 1]] <- do.call(substitute, list(frozen[[i]], own))
  }
  if (wanted$type != "link") {
    attr(terms, "offset") <- NULL
  }
  terms
}

grid_effects <- function(fit, wanted) {
  terms <- Filter(is_in_use, fit$recipe$grouped)
  Filter(function(term) is.null(wanted$part) || term$part == wanted$part, terms)
}

# The `offset` of the call that is building the grid, which emmeans keeps from a model's methods.
requested_offset <- function() {
  frames <- calling_frames(emmeans::emmeans, emmeans::ref_grid)
  given <- function(name) {
    Find(function(frame) name %in% names(frame) && is_given(name, frame), frames)[[name]]
  }
  offset <- given("offset")
  usable <- isTRUE(offset == 0) || (isTRUE(is.finite(offset)) && is.null(given("regrid")))
  if (!is.null(offset) && !usable) {
    refuse("Off the scale of the link, {.arg offset} must be one number, without {.arg regrid}.")
  }
  offset
}

table_part <- function(table, part) {
  own <- c(table[c("mean", "mixing", "dispersion")], table$gates)[[part]]
  if (length(own) > 0) own else list(x = matrix(1, length(table$frequency)))
}

replace_offset <- function(table, part, offset) {
  if (is.null(offset)) {
    return(table)
  }
  offsets <- rep(as.double(offset), length(table$frequency))
  if (part %in% names(table$gates)) {
    table$gates[[part]]$offset <- offsets
  } else if (part == "dispersion" && length(table$dispersion) > 0) {
    table$dispersion$offset <- offsets
  } else {
    table$mean$offset <- offsets
  }
  table
}

# Draws of a linear predictor as coefficients of the model matrix `x`, so that joint tests have
# the model's degrees of freedom.
linear_basis <- function(x, draws) {
  x <- x %||% matrix(1, ncol(draws))
  decomposition <- qr(x, tol = 1e-11)
  kept <- decomposition$pivot[seq_len(max(decomposition$rank, 1))]
  coefficients <- t(qr.coef(decomposition, t(draws)))[, kept, drop = FALSE]
  list(X = x[, kept, drop = FALSE], post.beta = replace(coefficients, is.na(coefficients), 0))
}
