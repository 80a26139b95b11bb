# Rows that differ only in their responses have the same predictions, and need them only once.

# `collapse_rows()` on the `parts` of a table that `table_rows()` made.
collapse_designs <- function(table, parts, counts = NULL) {
  leaves <- function(x) if (is.list(x)) do.call(c, lapply(unname(x), leaves)) else list(x)
  collapse_rows(Filter(length, leaves(table[parts])), length(table$frequency), counts)
}

# A fitted table with a row per design, unless it has groups or a sample shows few repeats.
without_repeated_designs <- function(table) {
  if (!is.null(table$group)) {
    return(table)
  }
  designs <- function(rows) {
    own <- table_rows(table, rows)
    collapse_designs(own, setdiff(names(own), c("frequency", "y", "known")))
  }
  rows <- seq_along(table$frequency)
  sample <- spaced(rows, 2e4)
  distinct <- designs(sample)
  if (length(distinct$first) > 0.95 * length(sample)) {
    return(table)
  }
  if (length(sample) < length(rows)) {
    distinct <- designs(rows)
  }
  c(list(index = distinct$index[table$index]), table_rows(table, distinct$first))
}
