# Hands out the user's priors, or the defaults, to the parameters that ask, and keeps the record
# that `prior_summary()` shows.

# The first `known` components may have priors of their own.
new_prior_book <- function(priors, known) {
  fields <- list(priors = priors, known = known, asked = character(), entries = list())
  list2env(fields, parent = emptyenv())
}

# `names` run from the variable's own name to its class. `kinds` are the distributions' supports
# that make sense for it.
take_prior <- function(
  book,
  names,
  default,
  kinds,
  remark = "",
  label = names[1],
  default_remark = ""
) {
  book$asked <- c(book$asked, names)
  given <- intersect(names, names(book$priors))
  prior <- if (length(given) > 0) book$priors[[given[1]]] else default
  if (length(given) > 0 && !distributions[[prior$distribution]]$support %in% kinds) {
    suited <- names(Filter(function(distribution) distribution$support %in% kinds, distributions))
    refuse("Cannot use {.code {prior$text}}: {.field {names[1]}} takes {.fn {suited}} here.")
  }
  record_prior(
    book,
    if (prior$squared) sub("^sigma", "sigma^2", label) else label,
    format_prior(prior),
    if (length(given) > 0) "user" else "default",
    c(if (length(given) == 0) default_remark, remark)
  )
  prior
}

prior_label <- function(name, response) {
  if (is.null(response)) name else response_label(name, names(response))
}

# What `take(names, label)` gives for all components, with what it gives for each that has a prior
# of its own as `own`. `response` is a number among several, with its name.
with_own_priors <- function(book, names, response, take) {
  label <- prior_label(names[1], response)
  prior <- take(names, label)
  for (component in seq_len(book$known)) {
    own <- unique(c(indexed(names, c(component, response)), indexed(names, component)))
    if (any(own %in% names(book$priors))) {
      taken <- take(intersect(own, names(book$priors)), indexed(label, component))
      prior$own <- c(prior$own, list(c(taken, component = component)))
    }
  }
  prior
}

# `take_prior()` for a parameter of the components.
take_priors <- function(book, names, response, default, kinds, ...) {
  with_own_priors(book, names, response, function(names, label) {
    take_prior(book, names, default, kinds, label = label, ...)
  })
}

record_prior <- function(book, variable, prior, source, remarks) {
  note <- paste(setdiff(remarks, ""), collapse = "; ")
  book$entries[[length(book$entries) + 1]] <-
    c(variable = variable, prior = prior, source = source, note = note)
}

# Records a joint default, which users cannot write as a formula.
record_default <- function(book, name, prior, remarks) {
  book$asked <- c(book$asked, name)
  record_prior(book, name, prior, "default", remarks)
}

# The concentrations of a Dirichlet prior that is symmetric but for its first `special` parts. With
# two parts, a beta prior is the same.
take_concentrations <- function(book, name, size, special = 0, ...) {
  given <- book$priors[[name]]
  # A refit with another k carries the prior over.
  if (size > 2 && isTRUE(given$inherited) && given$distribution == "beta") {
    book$priors[[name]]$distribution <- "dirichlet"
  }
  prior <- take_prior(
    book,
    name,
    new_prior("dirichlet", 1),
    c("simplex", if (size == 2) "unit"),
    ...
  )
  alpha <- prior$arguments
  if (length(unique(alpha[seq_along(alpha) > special])) > 1) {
    refuse_asymmetric(prior$text, "Give one number, as in {.code {name} ~ dirichlet(2)}.")
  }
  carried <- isTRUE(prior$inherited) && all(alpha == alpha[1])
  if (!length(alpha) %in% c(1, size) && !carried) {
    refuse("Cannot use {.code {prior$text}}: give one number, or {size}.")
  }
  rep_len(alpha, size)
}

refuse_asymmetric <- function(text, advice, .envir = parent.frame()) {
  refuse(
    c("Cannot use {.code {text}}: a prior must be symmetric in the labels.", i = advice),
    list2env(list(text = text), parent = .envir)
  )
}

refuse_index <- function(prior, known) {
  general <- sub("\\[[^[]*\\] ~", " ~", prior$text)
  refuse_asymmetric(prior$text, paste(
    if (known == 0) {
      "Only a component that {.arg known} names can have a prior of its own."
    } else {
      "Only the {known} component{?s} that {.arg known} names can have priors of their own, and not
       on shares, on shared parameters or on a covariance matrix."
    },
    "Leave out the index: {.code {general}}."
  ))
}

close_prior_book <- function(book) {
  for (prior in book$priors[!names(book$priors) %in% book$asked]) {
    if (!isTRUE(prior$inherited) && endsWith(prior$target, "]")) {
      refuse_index(prior, book$known)
    }
    if (!isTRUE(prior$inherited)) {
      refuse(c(
        "Cannot use {.code {prior$text}}: this model has no {.field {prior$target}}.",
        i = "It takes priors on {.field {unique(book$asked)}}."
      ))
    }
    # The shares come and go with k, and their priors wait for the next refit.
    if (!grepl("^(weight$|b_mixing)", prior$target)) {
      note("Left out the prior {.code {prior$text}}: the new model has no {.field {prior$target}}.")
    }
  }
  entries <- do.call(rbind, book$entries)
  new_frame(lapply(stats::setNames(nm = colnames(entries)), function(name) unname(entries[, name])))
}
