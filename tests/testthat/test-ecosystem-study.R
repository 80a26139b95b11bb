test_that("pscl's study of visits to the doctor runs from the fits to the effects, quietly", {
  skip_if_not_installed("modelsummary")
  skip_if_not_installed("marginaleffects")
  skip_if_not_installed("pscl")
  data <- public_data("NMES1988", "AER")
  counts <- visits ~ hospital + health + chronic + gender + school + insurance
  both <- visits ~ hospital + health + chronic + gender + school + insurance |
    hospital + chronic + insurance + school + gender
  peers <- list(
    MASS::glm.nb(counts, data),
    pscl::hurdle(both, data, dist = "negbin"),
    pscl::zeroinfl(both, data, dist = "negbin")
  )
  expect_silent({
    fits <- list(
      negbin = fit_mixture(counts, data, k = 1, family = "negbin", seed = 1),
      hurdle = fit_hurdle(both, data, family = "negbin", seed = 1),
      inflated = fit_zip(both, data, family = "negbin", seed = 1)
    )
    table <- modelsummary::modelsummary(fits, "data.frame")
    expected <- colSums(predict(fits$hurdle, type = "prob", at = 0:9))
    effect <- marginaleffects::avg_comparisons(fits$hurdle, variables = "insurance")
  })
  expect_near(as.numeric(table[table$term == "AIC", names(fits)]), sapply(peers, AIC), 0.06)
  expect_ratio(expected, colSums(predict(peers[[2]], type = "prob"))[1:10], 0.01)
  peer <- marginaleffects::avg_comparisons(peers[[2]], variables = "insurance")
  expect_near(effect$estimate, peer$estimate, 0.15 * peer$std.error)
  expect_draws(bayesplot::pp_check(fits$hurdle, "rootogram", ndraws = 100))
})
