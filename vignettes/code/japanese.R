# Puts the labels and comments of a lecture's code into Japanese, so that the code is written once
# and yet runs as it is shown. They are the strings and comments that begin with a capital.
japanese <- function(code) {
  phrases <- utils::read.delim("code/japanese.tsv", quote = "", encoding = "UTF-8")
  found <- gregexpr('(?<=# |// )[A-Z].*|(?<=")[A-Z][^"]*(?=")', code, perl = TRUE)
  regmatches(code, found) <- lapply(regmatches(code, found), function(english) {
    absent <- setdiff(english, phrases$en)
    if (length(absent) > 0) stop("code/japanese.tsv lacks: ", toString(absent))
    phrases$ja[match(english, phrases$en)]
  })
  code
}

knitr::knit_code$set(lapply(knitr::knit_code$get(), japanese))
