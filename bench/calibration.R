# The long simulation-based calibration: the smallest p-value of each study.
source("bench/common.R")
helpers <- new.env(parent = asNamespace("mazeru"))
for (helper in c("fits", "models", "effects", "calibration")) {
  sys.source(sprintf("tests/testthat/helper-%s.R", helper), helpers)
}
replications <- as.integer(c(commandArgs(TRUE)[-1], 200)[1])

studies <- chosen(helpers$calibration_studies())
p_values <- parallel::mclapply(
  seq_along(studies),
  function(i) {
    set.seed(i)
    helpers$calibration_p_values(studies[[i]], replications)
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
  min(helpers$calibration_p_values(helpers$dropped_jacobian_study(), replications))
))
