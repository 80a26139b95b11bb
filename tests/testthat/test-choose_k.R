test_that("the true k of well-separated data is found, under any plan", {
  set.seed(1)
  fit <- quietly(fit_mixture(rpois(600, c(2, 15, 50)), k = 1, seed = 1))
  comparison <- choose_k(fit, 1:4)
  expect_named(
    comparison,
    c(
      "k",
      "elpd",
      "elpd_diff",
      "se_diff",
      "log_evidence",
      "se_log_evidence",
      "distinct",
      "probability",
      "converged",
      "fit"
    )
  )
  expect_equal(which.max(comparison$probability), 3)
  expect_equal(sum(comparison$probability), 1)
  expect_true(all(comparison$converged))
  peer <- loo::loo_compare(stats::setNames(lapply(comparison$fit, loo), 1:4))
  expect_equal(sort(comparison$se_diff), sort(unname(peer[, "se_diff"])))
  expect_match(printed(comparison), "depends on the prior")
  expect_draws(plot(comparison))
  skip_on_cran()
  previous <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(previous))
  expect_identical(choose_k(fit, 1:4), comparison)
})

test_that("the fit's priors are kept for every k", {
  fit <- quick(
    fit_zip,
    n_buy ~ 1,
    sweets,
    k = 2,
    prior = c(lambda ~ gamma(2, 0.3), weight ~ dirichlet(c(2, 2)))
  )
  priors <- lapply(choose_k(fit, c(1, 3))$fit, function(fit) prior_summary(fit)$prior)
  expect_equal(
    priors,
    list(c("gamma(2, 0.3)", "beta(1, 1)"), c("gamma(2, 0.3)", "dirichlet(2, 2)", "beta(1, 1)"))
  )
})

test_that("the print ends with one recommendation, and says when the largest k has won", {
  comparison <- choose_k(example_fit, 1:2)
  expect_match(printed(comparison), "Use k = 2: .* largest k that was tried, so try larger ones.$")
  comparison$probability <- c(0.7, 0.3)
  expect_match(printed(comparison), "LOO disagrees: k = 2.* Use k = 1: .*k = 2 is plausible too.$")
})

test_that("a copy of a component is not counted, in any family or with covariates", {
  skip_on_cran()
  set.seed(1)
  found <- replicate(4, {
    data <- data.frame(x = rnorm(1000), class = sample(3, 1000, TRUE, c(0.6, 0.35, 0.05)))
    data$count <- rpois(1000, c(2, 8, 18)[data$class])
    data$hits <- rbinom(1000, 30, plogis(c(-2, 0, 2)[data$class] + 0.3 * data$x))
    data$amount <- rgamma(1000, 20, 20 / c(1, 4, 15)[data$class])
    fits <- quietly(list(
      fit_mixture(count ~ 1, data, k = 1, iter_sampling = 200),
      fit_mixture(cbind(hits, 30 - hits) ~ x, data, 1, "binomial", iter_sampling = 200),
      fit_mixture(amount ~ 1, data, k = 1, family = "gamma", iter_sampling = 200)
    ))
    vapply(fits, function(fit) 2 + which.max(choose_k(fit, 3:4)$probability), 0)
  })
  # About one data set in ten really looks like four classes.
  expect_gte(sum(found == 3), 9)
})

test_that("distinctness follows the Bhattacharyya distance of R's own densities", {
  for (family in names(laws)) {
    law <- laws[[family]]
    set.seed(1)
    model <- test_model(family, "none", 2, FALSE)
    data <- simulate_rows(model, fixed_priors(model)$draw(), 30)
    fit <- quietly(fit_test_model(model, data, chains = 1, iter_sampling = 10, seed = 1))
    m <- c(0.3, 0.45)
    s <- c(if (family == "negbin") 4 else 3, 4)
    fit <- with_values(fit, c(
      named_values(law$location, m),
      named_values("weight", c(0.9, 0.1)),
      if (!is.null(law$dispersion)) named_values(law$dispersion, s),
      if (!is.null(law$nu)) named_values("nu", c(12, 12))
    ))
    root <- function(y) sqrt(law$d(y, m[1], s[1], 12) * law$d(y, m[2], s[2], 12))
    overlap <- if (is.null(law$p)) {
      ends <- switch(family, gaussian = , student = c(-Inf, Inf), beta = 0:1, c(0, Inf))
      integrate(root, ends[1], ends[2], rel.tol = 1e-8, subdivisions = 2000)$value
    } else {
      sum(root(0:100))
    }
    expected <- (1 - overlap^4) * prod(1 - exp(-c(27, 3) / 3))
    # Some families have no closed form, and the core approximates theirs.
    within <- if (isTRUE(law$rough_distance)) 0.3 else 1e-4
    expect_equal(distinct_probability(fit), expected, tolerance = within, label = family)
  }
})

test_that("topics are compared by leave-one-out and by coherence", {
  comparison <- choose_k(example_topics, c(1, 2, 4, 6))
  expect_lt(comparison$perplexity[3], 0.85 * comparison$perplexity[1])
  expect_near(comparison$elpd[3], quietly(loo(example_topics))$estimates[1, 1], 5)
  expect_equal(comparison$coherence[3], mean(topic_quality(comparison$fit[[3]])$coherence))
  expect_match(printed(comparison), "Use k = 4")
  expect_draws(plot(comparison))
})

test_that("a beta prior on two shares carries over to more", {
  fit <- quick(fit_mixture, count ~ 1, visits, prior = weight ~ beta(3, 3))
  expect_identical(
    choose_k(fit, 3)$fit[[1]]$draws,
    quick(fit_mixture, count ~ 1, visits, k = 3, prior = weight ~ dirichlet(3))$draws
  )
})
