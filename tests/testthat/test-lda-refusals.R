test_that("verbs for numeric responses are refused", {
  fit <- quick(fit_lda, item ~ id, visits, k = 2)
  for (verb in list(fitted, residuals, posterior_epred, posterior_linpred, vcov)) {
    expect_refusal(verb(fit), "topic model")
  }
  expect_equal(deparse(formula(fit)), "item ~ id")
})
