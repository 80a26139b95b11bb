# Hands out the user's priors, or the defaults, to the parameters that ask, and keeps the record
# that `prior_summary()` shows.

new_prior_book <- function(priors) {
  list2env(list(priors = priors, asked = character(), entries = list()), parent = emptyenv())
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

# The one concentration of a symmetric Dirichlet prior. With two parts, a beta prior is the same.
take_concentration <- function(book, name, size, default, ...) {
  given <- book$priors[[name]]
  # A refit with another k carries the prior over.
  if (size > 2 && isTRUE(given$inherited) && given$distribution == "beta") {
    book$priors[[name]]$distribution <- "dirichlet"
  }
  prior <- take_prior(
    book,
    name,
    new_prior("dirichlet", default),
    c("simplex", if (size == 2) "unit"),
    ...
  )
  if (any(prior$arguments != prior$arguments[1])) {
    refuse_asymmetric(prior$text, "Give one number, as in {.code {name} ~ dirichlet(2)}.")
  }
  if (!length(prior$arguments) %in% c(1, size) && !isTRUE(prior$inherited)) {
    refuse("Cannot use {.code {prior$text}}: give one number, or {size}.")
  }
  prior$arguments[1]
}

refuse_asymmetric <- function(text, advice, .envir = parent.frame()) {
  refuse(
    c("Cannot use {.code {text}}: a prior must be symmetric in the labels.", i = advice),
    list2env(list(text = text), parent = .envir)
  )
}

close_prior_book <- function(book) {
  for (prior in book$priors[!names(book$priors) %in% book$asked]) {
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
