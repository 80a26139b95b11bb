# Errors, warnings and notes. Their text is a cli template: users' own text enters only through
# `{}`, so braces or percent signs in a column name stay text.

refuse <- function(message, .envir = parent.frame(), class = NULL) {
  cli::cli_abort(message, class = c(class, "mazeru_error"), call = user_call(), .envir = .envir)
}

caution <- function(message, class = NULL, .envir = parent.frame()) {
  cli::cli_warn(message, class = c(class, "mazeru_warning"), .envir = .envir)
}

note <- function(message, .envir = parent.frame()) {
  cli::cli_inform(message, class = "mazeru_message", .envir = .envir)
}

# The frame of the outermost call into this package, which is the one that the user typed.
user_call <- function() {
  package <- topenv()
  for (frame in seq_len(sys.nframe())) {
    if (identical(environment(sys.function(frame)), package)) {
      return(sys.frame(frame))
    }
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
