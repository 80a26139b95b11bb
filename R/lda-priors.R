# The priors of a topic model, as the core takes them and as the user reads them.

# An `alpha` or a `beta` that is absent is learnt.
topic_model <- function(arguments, purchases, table, prevalence) {
  k <- arguments$k
  list(
    topics = k,
    items = length(purchases$items),
    alpha = if (!is.null(arguments$alpha)) {
      concentrations(arguments$alpha, seq_len(k), "alpha", "topic")
    },
    beta = if (!is.null(arguments$beta)) {
      concentrations(arguments$beta, purchases$items, "beta", "item")
    },
    keywords = keyword_priors(arguments$keywords, k, purchases, table),
    design = prevalence$design
  )
}

# The parameters of a Dirichlet prior, one for each of `ids`.
concentrations <- function(x, ids, arg, noun) {
  if (!is.numeric(x) || !length(x) %in% c(1, length(ids)) || !isTRUE(all(x >= 1e-6 & x <= 1e9))) {
    refuse(
      "{.arg {arg}} must be one number, or one for each {noun} ({length(ids)}), from 1e-6 to 1e9."
    )
  }
  if (noun == "item" && length(x) > 1 && !is.null(names(x))) {
    x <- x[match_ids(ids, names(x))]
    if (anyNA(x)) {
      refuse(
        "{.arg {arg}} has names, but none for {.val {id_text(utils::head(ids[is.na(x)], 5))}}."
      )
    }
  }
  rep_len(as.double(x), length(ids))
}

check_keywords <- function(keywords, k, taken) {
  names <- names(keywords)
  sound <- is.list(keywords) &&
    length(names) > 0 &&
    all(!is.na(names), nzchar(names), !duplicated(names), vapply(keywords, is.atomic, TRUE))
  if (!sound) {
    refuse(
      "{.arg keywords} must be a list with a distinct name for each topic, as in
       {.code list(court = c(\"judge\", \"trial\"))}."
    )
  }
  if (length(keywords) > k) {
    refuse("{.arg keywords} names {length(keywords)} topics, but {.arg k} is {k}.")
  }
  for (name in intersect(names, c(taken, seq_len(k), paste0("topic_", seq_len(k))))) {
    refuse("{.arg keywords} cannot call a topic {.val {name}}: the output uses that name already.")
  }
}

# Each keyword's `topic` and `item`, and the `count` that it adds to its prior.
keyword_priors <- function(keywords, k, purchases, table) {
  if (is.null(keywords)) {
    return(NULL)
  }
  check_keywords(keywords, k, purchases$names[["customer"]])
  places <- lapply(keywords, match_ids, purchases$items)
  items <- lapply(places, function(x) unique(x[!is.na(x)]))
  for (name in names(items)[lengths(items) == 0]) {
    refuse(c(
      "None of the keywords of {.field {name}} is in the data.",
      i = "They must be spelt as there, as in {.val {id_text(utils::head(purchases$items, 3))}}."
    ))
  }
  unknown <- unique(unlist(Map(function(words, at) id_text(words[is.na(at)]), keywords, places)))
  if (length(unknown) > 0) {
    note("Left out keywords that are not in the data: {.val {utils::head(unknown, 10)}}.")
  }
  topic <- rep(seq_along(items), lengths(items))
  item <- unlist(items, use.names = FALSE)
  totals <- totals_by(table$item, table$frequency, length(purchases$items))
  least <- 0.02 * sum(totals) / k / lengths(items)[topic]
  list(topic = topic, item = item, count = as.integer(ceiling(pmax(totals[item] / 10, least))))
}

lda_priors <- function(model) {
  describe <- function(x, name) {
    if (is.null(x)) {
      return(sprintf("dirichlet(%s)", name))
    }
    if (all(x == x[1])) {
      x <- x[1]
    }
    text <- format_prior(new_prior("dirichlet", utils::head(x, 10)))
    sub("\\)$", if (length(x) > 10) ", ...)" else ")", text)
  }
  row <- function(variable, prior, given = NULL, note = "") {
    data.frame(variable, prior, source = if (is.null(given)) "default" else "user", note)
  }
  covariates <- !is.null(model$design)
  beta_note <- paste0("beta", if (!is.null(model$keywords)) ", raised for keywords")
  # The core has these constants, in learn.rs.
  rbind(
    row("theta", describe(model$alpha, "alpha"), model$alpha, "alpha"),
    row("phi", describe(model$beta, "beta"), model$beta, beta_note),
    if (is.null(model$alpha)) {
      row("alpha", "lognormal(-1, 1.5)", note = if (covariates) "at the covariates' means" else "")
    },
    if (covariates) row("b_prevalence", "student_t(3, 0, 1)", note = "on orthonormal columns"),
    if (is.null(model$beta)) row("beta", "lognormal(-2, 1.5)")
  )
}
