test_that("random calls give results or our own errors", {
  skip_on_cran()
  outcomes <- lapply(1:300, try_random_call)
  expect_identical(unlist(lapply(outcomes, `[[`, "faults")), character())
  expect_gt(mean(vapply(outcomes, `[[`, TRUE, "fitted")), 0.3)
})
