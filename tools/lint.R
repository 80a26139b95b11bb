# Lints the files that are named, or all R code. Unused and unknown names are left to R CMD check,
# since lintr can see neither into cli's templates nor into the tests' helper files. Each `&&`
# counts twice towards complexity.
linters <- lintr::linters_with_defaults(
  lintr::line_length_linter(100),
  lintr::cyclocomp_linter(15),
  object_usage_linter = NULL
)
folders <- c("R", "bench", "data-raw", "tests", "tools", "vignettes")
files <- commandArgs(trailingOnly = TRUE)
if (length(files) == 0) {
  files <- list.files(folders, "\\.R$", recursive = TRUE, full.names = TRUE)
}

# lintr takes a method for a badly named function when its generic is in another file.
registered <- parseNamespaceFile(basename(getwd()), "..")$S3methods
methods <- paste(registered[, 1], registered[, 2], sep = ".")
names_a_method <- function(lint) {
  startsWith(lint$linter, "object_") && sub(" <-.*", "", lint$line) %in% methods
}
lints <- lapply(files, function(file) {
  Filter(Negate(names_a_method), lintr::lint(file, linters = linters))
})
for (found in Filter(length, lints)) {
  print(found)
}
quit(status = as.integer(sum(lengths(lints)) > 0))
