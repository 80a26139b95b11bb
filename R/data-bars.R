# Reads lme4's bars, such as `(1 + x | id)`, out of a formula.

is_bar <- function(x) is_call_to(x, c("|", "||"))

added <- function(terms) Reduce(function(a, b) call("+", a, b), terms)

# The right side of a formula as its `fixed` terms, or NULL if it has none, and its `bars`.
split_bars <- function(rhs) {
  inner <- rhs
  while (is_call_to(inner, "(")) {
    inner <- inner[[2]]
  }
  if (is_call_to(rhs, "(") && is_bar(inner)) {
    return(list(bars = list(inner)))
  }
  if (!is_call_to(inner, c("+", "-")) || length(inner) == 2) {
    check_no_bars(rhs)
    return(list(fixed = rhs))
  }
  sides <- lapply(as.list(inner)[-1], split_bars)
  bars <- c(sides[[1]]$bars, sides[[2]]$bars)
  if (length(bars) == 0) {
    return(list(fixed = rhs))
  }
  fixed <- if (is_call_to(inner, "-")) {
    check_no_bars(inner[[3]])
    call("-", sides[[1]]$fixed %||% 1, inner[[3]])
  } else {
    added(c(sides[[1]]$fixed, sides[[2]]$fixed))
  }
  list(fixed = fixed, bars = bars)
}

fixed_terms <- function(rhs) split_bars(rhs)$fixed %||% 1

with_bars <- function(fixed, bars) added(c(fixed, lapply(bars, function(bar) call("(", bar))))

check_no_bars <- function(rhs) {
  if (is_bar(rhs)) {
    refuse(c(
      "Cannot use {.code {deparse1(rhs)}} here.",
      i = "A random effect is added in parentheses of its own, as in {.code y ~ x + (1 | id)}.",
      i = "The zero part goes after a single {.code |}, as in {.code y ~ x | z}."
    ))
  }
  if (is_call_to(rhs, formula_operators)) lapply(as.list(rhs)[-1], check_no_bars)
}

# The grouped terms of the parts' right sides. Each has:
#   part, shared: where it is added, and whether for all components alike
#   rhs, correlated: its coefficients
#   by, factor: the variables whose values make its levels, and their joint name
grouped_terms <- function(parts) {
  of_bar <- function(bar, part) {
    check_no_bars(bar[[2]])
    terms <- parsed_terms(formula_of(bar[[2]]))
    if (!is.null(attr(terms, "offset")) || length(labels(terms)) + attr(terms, "intercept") == 0) {
      refuse("{.code ({deparse1(bar)})} needs an intercept or a covariate, and takes no offset.")
    }
    lapply(grouping_factors(bar), function(by) {
      list(
        part = sub("shared", "mean", part),
        shared = part == "shared",
        rhs = bar[[2]],
        correlated = is_call_to(bar, "|"),
        by = by,
        factor = paste(names(by), collapse = ":")
      )
    })
  }
  of_part <- function(rhs, part) do.call(c, lapply(split_bars(rhs)$bars, of_bar, part))
  # The shares' terms come last, since one component has none.
  parts <- parts[order(names(parts) == "mixing")]
  terms <- do.call(c, unname(Map(of_part, parts, names(parts))))
  # `shared` comes after the mean, and wins a term that is in both.
  keys <- vapply(terms, function(term) paste(term$part, term_text(term)), "")
  terms[!duplicated(keys, fromLast = TRUE)]
}

# The variables of each factor after a bar: `a / b` stands for `a` and `a:b`.
grouping_factors <- function(bar) {
  check_no_bars(bar[[3]])
  terms <- if (is.language(bar[[3]])) parsed_terms(formula_of(bar[[3]]))
  if (length(attr(terms, "factors")) == 0) {
    refuse("{.code ({deparse1(bar)})} needs a column after its bar, as in {.code (1 | id)}.")
  }
  used <- attr(terms, "factors") > 0
  lapply(seq_len(ncol(used)), function(j) term_variables(terms)[used[, j]])
}

term_text <- function(term) {
  sprintf("(%s %s %s)", deparse1(term$rhs), if (term$correlated) "|" else "||", term$factor)
}
