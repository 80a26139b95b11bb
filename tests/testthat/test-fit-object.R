test_that("a fit holds no environment, function or pointer", {
  kinds <- function(x) {
    if (is.environment(x)) {
      return(environmentName(x))
    }
    c(
      typeof(x),
      unlist(lapply(c(if (is.list(x)) x, attributes(x)[names(attributes(x)) != "names"]), kinds))
    )
  }
  half <- function(x) x / 2
  fit <- quick(fit_zip, n_buy ~ poly(half(age), 2), sweets, prior = zi ~ beta(1, 1))
  expect_equal(
    setdiff(
      kinds(fit),
      c("list", "double", "integer", "character", "logical", "NULL", "language", "symbol", "base")
    ),
    character()
  )
})

test_that("fits saved in each format work in a new R process", {
  skip_if_not_installed("callr")
  for (file in list.files(test_path("fixtures"), "^format-.*rds$", full.names = TRUE)) {
    results <- callr::r(
      function(file) {
        library(mazeru)
        grDevices::pdf(NULL)
        lapply(readRDS(file), function(saved) {
          fit <- saved$fit
          new <- saved$newdata
          mixture <- inherits(fit, "mazeru_mixture")
          suppressWarnings(utils::capture.output(
            fit,
            summary(fit),
            prior_summary(fit),
            tidy(fit),
            glance(fit),
            augment(fit),
            coef(fit),
            nobs(fit),
            loo(fit),
            waic(fit),
            predict(fit, new),
            predictive_draws(fit, new),
            simulate(fit),
            update(fit),
            choose_k(fit, 2),
            plot(fit),
            plot_model(fit),
            bayesplot::pp_check(fit, resp = 1),
            if (mixture) {
              list(membership(fit, new), fitted(fit), residuals(fit, "quantile"), log_evidence(fit))
            },
            if (mixture) {
              list(posterior_epred(fit, new), posterior_linpred(fit, component = 1))
            } else {
              lda_perplexity(fit, new)
            }
          ))
          list(now = log_lik(fit, new), then = saved$log_lik)
        })
      },
      list(file)
    )
    expect_gte(length(results), 9)
    for (result in results) {
      expect_equal(result$now, result$then)
    }
  }
})

test_that("a newer or damaged fit is refused", {
  expect_refusal(summary(replace(example_fit, "format", 3L)), "newer version")
  fit <- quick(fit_zip, n_buy ~ price, sweets, k = 2)
  damages <- alist(
    fit$draws <- fit$draws[, , -1],
    fit$draws[3] <- NaN,
    fit$coordinates <- fit$coordinates[-1, ],
    fit$coordinates[3] <- NaN,
    fit$spec$k <- 3L,
    fit$table$mean$x <- fit$table$mean$x[1:5, ],
    fit$table$index[1] <- 99999L,
    fit$spec$zeros <- NULL,
    fit$table$y <- "a",
    fit$summary <- NULL,
    fit$recipe <- NULL,
    fit$spec$emissions[[1]]$responses[[1]]$mean$priors <- list(),
    fit$spec$emissions[[1]]$kind <- "gamma"
  )
  for (damage in damages) {
    expect_refusal(
      local({
        eval(damage)
        log_lik(fit)
      }),
      "damaged"
    )
  }
})
