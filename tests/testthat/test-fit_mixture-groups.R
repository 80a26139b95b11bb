tiny <- data.frame(
  id = c("b", "a", "c", "a", "d", "b", "d", "e", "a"),
  y = c(0, 7, 0, 9, 2, 0, 1, 5, 7)
)

test_that("a grouped mixture agrees with exact enumeration", {
  totals <- rowsum(cbind(y = tiny$y, n = 1), tiny$id)
  for (never in c(FALSE, TRUE)) {
    classes <- as.matrix(expand.grid(lapply(totals[, "y"], function(y) {
      c(if (never && y == 0) 0, 1:2)
    })))
    terms <- t(apply(classes, 1, function(class) {
      sums <- rbind(colSums(totals * (class == 1)), colSums(totals * (class == 2)))
      sizes <- tabulate(class, 2)
      counts <- sum(2 * log(0.5) + lgamma(2 + sums[, 1]) - (2 + sums[, 1]) * log(0.5 + sums[, 2]))
      zeros <- if (never) lbeta(1 + sum(class == 0), 1 + sum(class > 0)) else 0
      mean <- sum((1 + sizes) / (2 + sum(sizes)) * (2 + sums[, 1]) / (0.5 + sums[, 2]))
      c(counts + zeros + lbeta(1 + sizes[1], 1 + sizes[2]) - sum(lfactorial(tiny$y)), mean)
    }))
    exact <- quadrature(terms[, 1], 1)
    settings <- list(
      y ~ 1,
      tiny,
      k = 2,
      group = ~id,
      prior = c(lambda ~ gamma(2, 0.5), weight ~ dirichlet(1)),
      seed = 1
    )
    fit <- quietly(
      if (never) {
        do.call(fit_zip, c(settings, zi_level = "group"))
      } else {
        do.call(fit_mixture, settings)
      }
    )
    expect_evidence(fit, exact$log_integral)
    means <- rowSums(as.matrix(fit, variable = "lambda") * as.matrix(fit, variable = "weight"))
    expect_near(mean(means), exact$mean(terms[, 2]), 4 * posterior::mcse_mean(means))
    expect_equal(membership(fit)$id, letters[1:5])
    if (never) {
      expect_near(membership(fit)$p_zero, apply(classes == 0, 2, exact$mean), 0.02)
    }
    expect_match(printed(fit), if (never) "never buys" else "share one class")
  }
})

test_that("a group's likelihood is the product over its rows, inside the sum", {
  for (model in list(
    test_model("negbin", "inflated", 2, TRUE, TRUE),
    test_model("gamma", "hurdle", 3, TRUE, TRUE)
  )) {
    set.seed(1)
    data <- simulate_rows(model, fixed_priors(model)$draw(), 1501)
    fit <- quietly(fit_test_model(model, data, chains = 1, iter_sampling = 20, seed = 1))
    expect_equal(unname(log_lik(fit)[3, ]), reference_log_lik(model, as.matrix(fit)[3, ], data))
    expect_equal(nrow(quietly(loo(fit))$pointwise), 501)
  }
})

test_that("replicates share a class, and known customers are judged by their history", {
  set.seed(1)
  panel <- data.frame(id = rep(1:40, each = 5), y = rpois(200, rep(c(1, 40), each = 5)))
  fit <- fit_mixture(y ~ 1, panel, group = ~id, seed = 1)
  heavy <- posterior_predict(fit, ndraws = 200) > 12
  expect_identical(heavy[, 1], heavy[, 5])
  expect_near(mean(heavy[, 1]), 0.5, 0.15)
  expect_equal(
    colMeans(posterior_predict(fit, ndraws = 50, conditional = TRUE) > 12),
    as.numeric(panel$y > 12)
  )
  new <- data.frame(id = c("2", "new", "1"))
  expect_near(fitted(fit, new, conditional = TRUE), c(40, 20.5, 1), 1.5)
  expect_near(colMeans(posterior_predict(fit, new, conditional = TRUE)), c(40, 20.5, 1), 2.5)
  expect_near(fitted(fit, new), 20.5, 1.5)
})

test_that("the beta blocker centres are classed as by flexmix", {
  trials <- public_data("betablocker", "flexmix")
  fit <- fit_mixture(
    cbind(Deaths, Total - Deaths) ~ Treatment,
    trials,
    family = "binomial",
    group = ~Center,
    seed = 1
  )
  expect_converged(fit)
  set.seed(1)
  peer <- flexmix::stepFlexmix(
    cbind(Deaths, Total - Deaths) ~ Treatment | Center,
    data = trials,
    k = 2,
    nrep = 5,
    verbose = FALSE,
    model = flexmix::FLXMRglm(family = "binomial")
  )
  estimates <- flexmix::parameters(peer)
  expect_near(coef(fit)[1:4], c(t(estimates[, order(estimates[1, ])])), summary(fit)$sd[1:4])
  expect_near(max(rowSums(log_lik(fit))), peer@logLik - 0.5, 0.51)
})

test_that("bad groups are refused by name", {
  tiny$age <- seq_len(nrow(tiny))
  expect_refusal(
    fit_mixture(y ~ 1, tiny, group = ~id, mixing = ~age),
    "age is in `mixing`.* id is \"a\""
  )
  tiny$id[4] <- NA
  expect_refusal(fit_mixture(y ~ 1, tiny, group = ~id), "id names the groups .* row 4")
  expect_refusal(fit_zip(y ~ 1, tiny, zi_level = "group"), "needs `group`")
})
