test_that("draws come in every form, and in one order", {
  expect_equal(as.matrix(example_fit)[1001, ], as.array(example_fit)[1, 2, ])
  expect_named(
    as.data.frame(example_fit, variable = c("weight", "lambda[2]")),
    c("weight[1]", "weight[2]", "lambda[2]")
  )
  expect_equal(posterior::as_draws_df(example_fit)$lp__, as.data.frame(example_fit)$lp__)
  expect_equal(
    posterior::variables(posterior::as_draws_rvars(example_fit, variable = "lambda")),
    "lambda"
  )
  replicates <- predictive_draws(example_fit, ndraws = 10)
  expect_s3_class(replicates, "draws_df")
  expect_equal(posterior::variables(replicates), sprintf("y_rep[%d]", 1:1000))
  expect_refusal(posterior_linpred(example_fit), "component")
  expect_refusal(posterior_predict(example_fit, ndraws = 5000), "from 1 to 4,000")
})
