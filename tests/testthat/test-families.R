test_that("every family is described once more in plain R", {
  expect_setequal(c(names(laws), "categorical"), names(mazeru:::families))
})

for (family in names(laws)) {
  test_that(
    paste(family, "densities, means and replicates agree with R's, behind each zero part"),
    {
      check_family(family)
    }
  )
}
