# Runs the test files that match a pattern or, with a second argument, the others. A skip is a
# failure, since tools/test.sh installs all that the tests need.
arguments <- commandArgs(TRUE)
results <- as.data.frame(testthat::test_local(
  filter = arguments[1],
  invert = length(arguments) > 1,
  load_package = "installed",
  reporter = "check"
))
counts <- colSums(results[c("passed", "failed", "skipped")])
cat(sprintf("R %s: %s\n", getRversion(), toString(paste(counts, names(counts)))))
quit(status = as.integer(counts[["skipped"]] > 0))
