# Lints all R code. Tests and scripts use names from helper files, which the usage linter cannot see.
library(mazeru)
linters <- lintr::linters_with_defaults(lintr::line_length_linter(100))
scripts <- linters[names(linters) != "object_usage_linter"]
files <- list.files(c("bench", "data-raw", "tests", "tools", "vignettes"), "\\.R$", recursive = TRUE, full.names = TRUE)
lints <- c(
  lapply(list.files("R", full.names = TRUE), lintr::lint, linters = linters),
  lapply(files, lintr::lint, linters = scripts)
)
for (found in Filter(length, lints)) print(found)
quit(status = as.integer(sum(lengths(lints)) > 0))
