# Errors, warnings and notes. Their text is a cli template: users' own text enters only through
# `{}`, so braces or percent signs in a column name stay text.

refuse <- function(message, .envir = parent.frame()) {
  cli::cli_abort(message, class = "mazeru_error", call = user_call(), .envir = .envir)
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

# Prints sentences wrapped to the console's width.
say <- function(..., indent = 0) {
  writeLines(strwrap(paste0(...), width = getOption("width"), indent = indent, exdent = indent))
}

with_commas <- function(x) format(x, big.mark = ",", scientific = FALSE, trim = TRUE)
