# Tables and columns as users have them, made plain.

check_data <- function(data, arg = "data") {
  if (is.matrix(data) && !is.null(colnames(data))) {
    data <- as.data.frame(data)
  }
  if (!is.null(data) && !(is.list(data) && !is.null(names(data)))) {
    refuse("{.arg {arg}} must be a data frame, not {.cls {class(data)}}.")
  }
  data
}

plain_columns <- function(columns, rows) {
  for (name in names(columns)) {
    if (NROW(columns[[name]]) != rows) {
      refuse("{.field {name}} has {NROW(columns[[name]])} rows, but the response has {rows}.")
    }
  }
  new_frame(Map(plain_column, columns, names(columns)), rows)
}

plain_column <- function(x, name) {
  if (inherits(x, c("Surv", "Surv2", "Hist"))) {
    refuse(c(
      "{.field {name}} holds censored times, and no family here allows for censoring.",
      i = "For those, use the survival package or brms."
    ))
  }
  x <- as_atomic(x)
  if (!typeof(x) %in% c("logical", "integer", "double", "character") || length(dim(x)) > 2) {
    refuse("{.field {name}} must hold numbers, text or a factor, not a {typeof(x)}.")
  }
  if (is.factor(x)) {
    if (!identical(levels(x), plain_text(levels(x)))) levels(x) <- plain_text(levels(x))
  } else if (!is.null(attributes(x)) && !inherits(x, c("Date", "POSIXct"))) {
    # Labelled columns can declare codes, such as 99, to be missing.
    missing <- is.na(x)
    attributes(x) <- if (is.matrix(x)) {
      list(dim = dim(x), dimnames = list(NULL, colnames(x)))
    } else if (inherits(x, "difftime") || !is.null(attr(x, "time_units"))) {
      # R picks the units of a time difference by its size, so new data may come in others.
      list(time_units = attr(x, "time_units") %||% units(x))
    }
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
    # Doubles would merge ids of more than 15 digits.
    values <- suppressWarnings(bit64::as.double.integer64(x))
    if (any(abs(values) >= 2^53, na.rm = TRUE)) bit64::as.character.integer64(x) else values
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

# Arithmetic such as 0.1 * 30 misses a whole number by a rounding error, which grows with its size.
without_residue <- function(x) {
  if (is.double(x) && !is.object(x)) {
    whole <- round(x)
    near <- which(abs(x - whole) <= 1e-8 + 1e-14 * abs(x))
    # Adding 0 turns -0 into 0.
    x[near] <- whole[near] + 0
  }
  x
}
