# Data frames, vectors and matrices by row, without the checks and copies that base R makes.

new_frame <- function(columns, rows = NROW(columns[[1]])) {
  structure(columns, class = "data.frame", row.names = .set_row_names(as.integer(rows)))
}

take <- function(x, rows) if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows]

take_rows <- function(frame, rows) new_frame(lapply(frame, take, rows), length(rows))

matrix_columns <- function(x) lapply(seq_len(ncol(x)), function(j) as.vector(x[, j]))

stack_values <- function(a, b) if (is.matrix(a)) rbind(a, b) else c(a, b)

# Stacks the data frames that `make` returns for each element of `x`, and of `...` beside it.
stack_frames <- function(x, make, ...) do.call(rbind, Map(make, x, ...))

totals_by <- function(codes, counts, size) {
  c(tapply(counts, factor(codes, seq_len(size)), sum, default = 0), use.names = FALSE)
}

# At most `count` elements of `x`, evenly spaced.
spaced <- function(x, count) x[unique(round(seq(1, length(x), length.out = min(count, length(x)))))]
