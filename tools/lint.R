# Lints all R code. Unused and unknown names are left to R CMD check, since lintr can see neither
# into cli's templates nor into the tests' helper files. Each `&&` counts twice towards complexity.
linters <- lintr::linters_with_defaults(
  lintr::line_length_linter(100),
  lintr::cyclocomp_linter(15),
  object_usage_linter = NULL
)
folders <- c("R", "bench", "data-raw", "tests", "tools", "vignettes")
files <- list.files(folders, "\\.R$", recursive = TRUE, full.names = TRUE)
lints <- lapply(files, lintr::lint, linters = linters)
for (found in Filter(length, lints)) {
  print(found)
}
quit(status = as.integer(sum(lengths(lints)) > 0))
