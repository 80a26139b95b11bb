test_that("every model is calibrated", {
  skip_on_cran()
  set.seed(1)
  # Each family and zero part once, with and without covariates in turn. `bench/` runs them all.
  grid <- model_grid(k = 2)
  half <- seq_len(length(grid) / 2)
  grid <- grid[half + length(half) * (half %% 2)]
  p_values <- lapply(calibration_studies(grid), calibration_p_values, replications = 40)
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
