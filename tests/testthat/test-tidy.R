test_that("the tidiers describe the fit and its rows", {
  expect_equal(
    tidy(shop_zip, conf.level = 0.5)$conf.high,
    unname(apply(as.matrix(shop_zip)[, 1:4], 2, quantile, 0.75))
  )
  expect_equal(
    glance(shop_mixture)[c("nobs", "k", "converged")],
    data.frame(nobs = 200, k = 2, converged = TRUE)
  )
  rows <- augment(shop_mixture, shops)
  expect_equal(
    rows[c("id", ".class", ".fitted")],
    data.frame(
      id = shops$id,
      .class = membership(shop_mixture)$class,
      .fitted = fitted(shop_mixture)
    )
  )
  expect_named(
    augment(shop_mixture, newdata = shop_grid),
    c("price", "old", ".fitted", ".p_1", ".p_2", ".p_zero", ".class")
  )
})

test_that("exponentiating touches the coefficients alone", {
  plain <- tidy(shop_mixture)
  ratios <- tidy(shop_mixture, exponentiate = TRUE)
  b <- grepl("^b_", plain$term)
  columns <- c("estimate", "conf.low", "conf.high")
  expect_equal(ratios[b, columns], exp(plain[b, columns]))
  expect_equal(ratios[!b, ], plain[!b, ])
  expect_equal(sum(!b), 3)
  expect_false("conf.low" %in% names(tidy(shop_zip, conf.int = FALSE)))
  expect_named(tidy(example_topics, conf.int = FALSE), c("topic", "term", "beta"))
})

test_that("glance() gives the criteria, and the entropy of the classes", {
  p <- as.matrix(membership(example_fit)[c("p_1", "p_2")])
  expect_equal(
    unlist(glance(example_fit)[c("AIC", "entropy")]),
    c(AIC = AIC(example_fit), entropy = 1 + sum(p * log(p)) / (1000 * log(2)))
  )
  single <- quick(fit_mixture, count ~ 1, visits, k = 1, prior_only = TRUE)
  expect_true(all(is.na(glance(single)[c("logLik", "entropy")])))
})
