test_that("every model is calibrated", {
  skip_on_cran()
  set.seed(1)
  p_values <- lapply(calibration_studies(), calibration_p_values, replications = 40)
  # One false alarm in a hundred runs, over all of these checks together.
  threshold <- 0.01 / length(unlist(p_values))
  for (name in names(p_values)) {
    expect_gt(min(p_values[[name]]), threshold, label = name)
  }
})

test_that("calibration fails when the Jacobians are dropped", {
  skip_on_cran()
  set.seed(1)
  expect_lt(min(calibration_p_values(dropped_jacobian_study(), 400)), 1e-5)
})
