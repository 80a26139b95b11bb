test_that("lognormal densities, means and replicates agree with R's, behind every zero part", {
  check_family("lognormal")
})
