# Reads purchases from a matrix of counts: base, Matrix, quanteda, tm or slam.

is_count_matrix <- function(x) is.matrix(x) || inherits(x, c("Matrix", "simple_triplet_matrix"))

# The cells of a document-term matrix that are not zero, customer by customer.
matrix_purchases <- function(x) {
  if (inherits(x, "simple_triplet_matrix")) {
    cells <- list(i = x$i, j = x$j, x = x$v)
    size <- c(x$nrow, x$ncol)
    names <- x$dimnames
  } else {
    cells <- if (is.matrix(x)) dense_cells(x) else sparse_cells(x)
    size <- dim(x)
    names <- dimnames(x)
  }
  ids <- lapply(1:2, function(side) names[[side]] %||% seq_len(size[side]))
  if (inherits(x, "TermDocumentMatrix")) {
    cells[c("i", "j")] <- cells[c("j", "i")]
    ids <- rev(ids)
  }
  for (side in Filter(function(ids) anyDuplicated(ids) > 0 || anyNA(ids), ids)) {
    refuse(
      "The matrix needs distinct row and column names, but
       {.val {side[duplicated(side) | is.na(side)][1]}} is repeated or missing."
    )
  }
  cells$x <- without_residue(cells$x)
  bad <- which(is.na(cells$x) | cells$x < 0 | cells$x != round(cells$x) | is.infinite(cells$x))[1]
  if (!is.na(bad)) {
    refuse(c(
      "The matrix must hold whole counts, but row {.val {ids[[1]][cells$i[bad]]}}, column
       {.val {ids[[2]][cells$j[bad]]}} is {cells$x[bad]}.",
      i = "LDA models counts, and not weights such as tf-idf or other fractions."
    ))
  }
  order <- order(cells$i, cells$j)
  list(
    customers = ids[[1]],
    items = ids[[2]],
    customer = as.integer(cells$i[order]),
    item = as.integer(cells$j[order]),
    weights = as.double(cells$x[order]),
    names = c(customer = "document", item = "term"),
    named = !is.null(names[[2]]),
    axes = names(names),
    docvars = docvars_of(x)
  )
}

# The document variables of a quanteda dfm, without the three that it keeps for itself.
docvars_of <- function(x) {
  docvars <- if (isS4(x)) attr(x, "docvars")
  if (is.data.frame(docvars)) {
    new_frame(docvars[setdiff(names(docvars), c("docname_", "docid_", "segid_"))], nrow(docvars))
  }
}

dense_cells <- function(x) {
  if (!is.numeric(x) && !is.logical(x)) {
    refuse("The matrix must hold counts, not {typeof(x)} values.")
  }
  cells <- which(is.na(x) | x != 0, arr.ind = TRUE, useNames = FALSE)
  list(i = cells[, 1], j = cells[, 2], x = x[cells])
}

sparse_cells <- function(x) {
  cells <- Matrix::mat2triplet(methods::as(Matrix::drop0(x), "generalMatrix"))
  cells$x <- cells$x %||% rep(1, length(cells$i))
  cells
}

# The result of `matrix_purchases()` as a data frame.
cell_frame <- function(cells) {
  new_frame(list(
    document = cells$customers[cells$customer],
    term = cells$items[cells$item],
    count = cells$weights
  ))
}
