test_that("a fit in format 1 keeps the priors that it was fitted with", {
  # The log evidence and its standard error, as the version that saved these fits gave them.
  then <- list(
    mixture = c(-126.569, 0.476),
    individual = c(-93.300, 0.008),
    grouped = c(-77.192, 0.028),
    hurdle = c(-112.846, 0.008),
    zoib = c(-27.546, 0.011),
    multinormal = c(-135.135, 0.042),
    categorical = c(-90.450, 0.115)
  )
  saved <- readRDS(test_path("fixtures/format-1.rds"))
  for (name in names(then)) {
    fit <- saved[[name]]$fit
    expect_equal(as.data.frame(prior_summary(fit)[1:4]), fit$priors)
    now <- log_evidence(fit)
    expect_near(now[[1]], then[[name]][1], 4 * sqrt(now[[2]]^2 + then[[name]][2]^2))
  }
})

test_that("the evidence is right where draws round to the end of their range", {
  prior <- prob ~ beta(0.05, 0.05)
  fit <- quietly(fit_mixture(cbind(10, 0), k = 1, family = "binomial", prior = prior, seed = 1))
  expect_gt(mean(as.matrix(fit)[, "prob"] == 1), 0.1)
  expect_evidence(fit, lbeta(10.05, 0.05) - lbeta(0.05, 0.05))
})

test_that("a topic model in format 1 keeps its draws and its priors, and takes the new verbs", {
  for (saved in readRDS(test_path("fixtures/format-1.rds"))[c("gibbs", "vb")]) {
    fit <- saved$fit
    expect_identical(as.array(fit), fit$draws)
    expect_identical(summary(fit), fit$summary)
    expect_equal(prior_summary(quietly(update(fit)))$prior, fit$priors$prior)
    expect_equal(topic_quality(fit)$share, unname(colMeans(predict(fit)[-1])))
    expect_equal(max(top_terms(fit)$probability), max(tidy(fit)$beta))
  }
})
