# The ids of customers and items, which may come as numbers, text or factors.

# The ids that a column stands for: a factor's levels, or else the sorted values.
id_levels <- function(x) {
  if (is.factor(x)) factor(levels(x), levels(x), ordered = is.ordered(x)) else sort(unique(x))
}

# Matches ids by value, whether they come as numbers, text or factors.
match_ids <- function(x, ids) {
  if (is.numeric(x) && is.numeric(ids)) match(x, ids) else match(id_text(x), id_text(ids))
}

id_text <- function(x) {
  if (is.numeric(x)) {
    ifelse(x == round(x), sprintf("%.0f", as.double(x)), as.character(x))
  } else {
    as.character(x)
  }
}
