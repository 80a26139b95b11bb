# Wording for printed fits and for messages.

# Prints sentences wrapped to the console's width.
say <- function(..., indent = 0) {
  writeLines(strwrap(paste0(...), width = getOption("width"), indent = indent, exdent = indent))
}

with_commas <- function(x) format(x, big.mark = ",", scientific = FALSE, trim = TRUE)

counted <- function(n, noun) paste0(with_commas(n), " ", noun, if (n != 1) "s")

numbered <- function(x) toString(paste(seq_along(x), "=", x))
