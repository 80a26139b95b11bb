# Reads priors written in Stan's notation.

# Each distribution's arguments, and the values that it gives mass to.
distributions <- list(
  normal = list(arguments = c("mu", "sigma"), support = "real"),
  student_t = list(arguments = c("nu", "mu", "sigma"), support = "real"),
  cauchy = list(arguments = c("mu", "sigma"), support = "real"),
  lognormal = list(arguments = c("mu", "sigma"), support = "positive"),
  gamma = list(arguments = c("alpha", "beta"), support = "positive"),
  inv_gamma = list(arguments = c("alpha", "beta"), support = "positive"),
  exponential = list(arguments = "beta", support = "positive"),
  beta = list(arguments = c("alpha", "beta"), support = "unit"),
  dirichlet = list(arguments = "alpha", support = "simplex"),
  lkj = list(arguments = "eta", support = "correlation")
)

new_prior <- function(distribution, ..., squared = FALSE) {
  list(distribution = distribution, arguments = as.double(c(...)), squared = squared)
}

format_prior <- function(prior) {
  paste0(prior$distribution, "(", toString(signif(prior$arguments, 4)), ")")
}

# A list of evaluated priors, named by their left sides.
parse_priors <- function(prior) {
  if (inherits(prior, "formula")) {
    prior <- list(prior)
  }
  if (is.list(prior)) {
    prior <- unlist(prior)
  }
  if (!is.null(prior) && !(is.list(prior) && all(vapply(prior, is_two_sided, TRUE)))) {
    refuse(
      "{.arg prior} must be formulas, as in
       {.code c(lambda ~ cauchy(0, 10), weight ~ dirichlet(1))}."
    )
  }
  priors <- lapply(prior, parse_prior)
  names(priors) <- vapply(priors, `[[`, "", "target")
  twice <- unique(names(priors)[duplicated(names(priors))])
  if (length(twice) > 0) {
    refuse("{.arg prior} has more than one prior for {.field {twice}}.")
  }
  priors
}

indexed <- function(name, index) {
  if (length(index) == 0) name else paste0(name, "[", paste(index, collapse = ","), "]")
}

parse_prior <- function(formula) {
  text <- deparse1(formula)
  target <- formula[[2]]
  index <- NULL
  if (is_call_to(target, "[")) {
    index <- vapply(as.list(target)[-(1:2)], deparse1, "")
    target <- target[[2]]
  }
  squared <- identical(target, quote(sigma^2))
  # Names such as `b_log(x)` and `b_a:b` parse as calls.
  target <- if (squared) {
    "sigma"
  } else if (is.call(target)) {
    deparse1(target)
  } else {
    as.character(target)
  }
  law <- formula[[3]]
  if (!is_call_to(law, names(distributions))) {
    refuse("Cannot use {.code {text}}: the distributions are {.fn {names(distributions)}}.")
  }
  name <- as.character(law[[1]])
  values <- lapply(as.list(law)[-1], evaluate, NULL, environment(formula))
  c(
    new_prior(name, prior_arguments(name, values, text), squared = squared),
    list(target = indexed(gsub("`", "", target, fixed = TRUE), index), text = text)
  )
}

prior_arguments <- function(name, values, text) {
  wanted <- distributions[[name]]$arguments
  usage <- paste0(name, "(", toString(wanted), ")")
  given <- names(values) %||% character(length(values))
  if (!all(given == "" | given == wanted[seq_along(given)] & seq_along(given) <= length(wanted))) {
    refuse("Cannot use {.code {text}}: give the arguments in Stan's order, {.code {usage}}.")
  }
  numbers <- all(vapply(values, is.numeric, TRUE))
  values <- unlist(values, use.names = FALSE)
  if (
    !numbers || length(values) == 0 || (name != "dirichlet" && length(values) != length(wanted))
  ) {
    refuse(c(
      "Cannot use {.code {text}}: write {.code {usage}}, with one number for each argument.",
      i = "A prior is symmetric in the labels: all but known components share it."
    ))
  }
  positive <- rep_len(wanted != "mu", length(values))
  if (!all(is.finite(values)) || any(values[positive] <= 0)) {
    refuse(
      "Cannot use {.code {text}}: in {.code {usage}}, {.field {setdiff(wanted, 'mu')}} must be
            positive, and every argument finite."
    )
  }
  values
}
