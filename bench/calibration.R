# The long simulation-based calibration: the smallest p-value of each study.
source("bench/common.R")
for (helper in c("fits", "models", "calibration")) {
  source(sprintf("tests/testthat/helper-%s.R", helper))
}
replications <- as.integer(c(commandArgs(TRUE)[-1], 200)[1])

studies <- chosen(calibration_studies(k = 1:2))
p_values <- parallel::mclapply(
  seq_along(studies),
  function(i) {
    set.seed(i)
    calibration_p_values(studies[[i]], replications)
  },
  mc.cores = 2
)
print(data.frame(smallest_p = signif(vapply(p_values, min, 0), 2), row.names = names(studies)))
checks <- length(unlist(p_values))
cat(sprintf(
  "%d checks; the smallest p-value times that: %.2g\n",
  checks,
  checks * min(unlist(p_values))
))
set.seed(1)
cat(sprintf(
  "With the Jacobians dropped: %.2g\n",
  min(calibration_p_values(dropped_jacobian_study(), replications))
))
