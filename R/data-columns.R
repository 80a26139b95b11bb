# Columns as users have them, made plain.

check_data <- function(data, arg = "data") {
  if (is.matrix(data) && !is.null(colnames(data))) {
    data <- as.data.frame(data)
  }
  if (!is.null(data) && !(is.list(data) && !is.null(names(data)))) {
    refuse("{.arg {arg}} must be a data frame, not {.cls {class(data)}}.")
  }
  data
}

new_frame <- function(columns, rows = NROW(columns[[1]])) {
  structure(columns, class = "data.frame", row.names = .set_row_names(as.integer(rows)))
}

take <- function(x, rows) if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows]

matrix_columns <- function(x) lapply(seq_len(ncol(x)), function(j) as.vector(x[, j]))

take_rows <- function(frame, rows) new_frame(lapply(frame, take, rows), length(rows))

# Stacks the data frames that `make` returns for each element of `x`, and of `...` beside it.
stack_frames <- function(x, make, ...) do.call(rbind, Map(make, x, ...))

plain_columns <- function(columns, rows) {
  for (name in names(columns)) {
    if (NROW(columns[[name]]) != rows) {
      refuse("{.field {name}} has {NROW(columns[[name]])} rows, but the response has {rows}.")
    }
  }
  new_frame(Map(plain_column, columns, names(columns)), rows)
}

plain_column <- function(x, name) {
  x <- as_atomic(x)
  if (!typeof(x) %in% c("logical", "integer", "double", "character") || length(dim(x)) > 2) {
    refuse("{.field {name}} must hold numbers, text or a factor, not a {typeof(x)}.")
  }
  if (is.factor(x)) {
    if (!identical(levels(x), plain_text(levels(x)))) levels(x) <- plain_text(levels(x))
  } else if (!is.null(attributes(x)) && !inherits(x, c("Date", "POSIXct"))) {
    # Labelled columns can declare codes, such as 99, to be missing.
    missing <- is.na(x)
    attributes(x) <- if (is.matrix(x)) list(dim = dim(x), dimnames = list(NULL, colnames(x)))
    x[missing] <- NA
  }
  if (is.character(x)) {
    distinct <- unique(as.vector(x))
    x[] <- plain_text(distinct)[match(x, distinct)]
  }
  x
}

# Converts the classes whose storage is not their values.
as_atomic <- function(x) {
  if (is.data.frame(x)) {
    as.matrix(x)
  } else if (inherits(x, "POSIXlt")) {
    as.POSIXct(x)
  } else if (inherits(x, "integer64")) {
    bit64::as.double.integer64(x)
  } else {
    x
  }
}

# Spreadsheets save an empty cell as "", and people type stray spaces.
plain_text <- function(x) {
  valid <- validEnc(x)
  x[valid] <- trimws(x[valid], whitespace = "[\\h\\v]")
  replace(x, x == "", NA)
}

# "Light", "light." and a full-width spelling are three levels to R, and usually one to the user.
# They are not merged, since case can be meant.
note_lookalikes <- function(values, name) {
  if (is.factor(values)) {
    values <- levels(values)
  }
  values <- if (is.character(values)) values[utf8::utf8_valid(values)] else character()
  if (length(values) < 2) {
    return(invisible())
  }
  keys <- sub("[.]$", "", utf8::utf8_normalize(values, map_case = TRUE, map_compat = TRUE))
  alike <- values[keys %in% keys[duplicated(keys)]]
  if (length(alike) > 0) {
    note(c(
      "{.field {name}} has values that differ only in case, width or a full stop:
       {.val {utils::head(alike, 6)}}.",
      i = "They count as different. If they mean the same, spell them alike."
    ))
  }
}

# Refuses the first row at which `bad` holds. `rows` are the rows' numbers in the user's data.
refuse_row <- function(bad, name, values, rows, problem, advice = NULL) {
  bad <- which(bad)
  if (length(bad) == 0) {
    return(invisible())
  }
  first <- bad[which.min(rows[bad])]
  row <- format(rows[first], scientific = FALSE)
  refuse(c(
    "{.field {name}} {problem}, but row {row} is {format(values[first], digits = 15)}.",
    i = advice
  ))
}

# Refuses text or a factor where numbers belong, and shows the values that made it so.
refuse_text <- function(x, name, rows, advice = NULL) {
  text <- as.character(x)
  odd <- which(!is.na(text) & is.na(suppressWarnings(as.numeric(iconv(text, sub = "?")))))
  odd <- odd[order(rows[odd])]
  shown <- utils::head(unique(text[if (length(odd) > 0) odd else !is.na(text)]), 5)
  kind <- if (is.factor(x)) {
    "a factor"
  } else if (is.character(x)) {
    "text"
  } else {
    class(x)[1]
  }
  refuse(c(
    "{.field {name}} should hold numbers, but it is {kind}, with values such as {.val {shown}}.",
    i = if (length(odd) > 0) "The first that is not a number is in row {rows[odd[1]]}.",
    i = "Convert it to numbers, with {.code NA} where one is missing.",
    i = advice
  ))
}

# Frequencies must be whole and not negative. A missing one makes its row missing.
check_weights <- function(weights, rows, name) {
  if (is.null(weights)) {
    return(NULL)
  }
  weights <- plain_column(weights, name)
  if (length(weights) != rows) {
    refuse("{.arg weights} has {length(weights)} values for {rows} rows.")
  }
  if (!is.numeric(weights) && !all(is.na(weights))) {
    refuse_text(weights, name, seq_len(rows))
  }
  weights <- as.double(weights)
  bad <- weights < 0 | weights > 1e12 | weights != round(weights)
  refuse_row(
    bad,
    name,
    weights,
    seq_len(rows),
    "must give the weights as whole frequencies from 0 to 1e12"
  )
  weights
}

# The numbers of the rows that `subset` keeps.
check_subset <- function(subset, rows) {
  if (is.logical(subset) && length(subset) == rows) {
    return(which(subset))
  }
  whole <- is.numeric(subset) && isTRUE(all(subset == round(subset) & abs(subset) <= rows))
  if (!whole || (any(subset < 0) && any(subset > 0))) {
    refuse("{.arg subset} must be TRUE or FALSE for each of the {rows} rows, or row numbers.")
  }
  seq_len(rows)[subset]
}
