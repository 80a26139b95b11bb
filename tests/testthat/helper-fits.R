options(mc.cores = 2, cli.progress_show_after = Inf)

quietly <- function(code) suppressWarnings(suppressMessages(code))

# A short fit, for tests that are not about its convergence.
quick <- function(fitter, ...) {
  quietly(fitter(..., chains = 2, iter_sampling = 50, steps_per_draw = 1, seed = 1))
}

example_fit <- fit_mixture(n_buy ~ 1, sweets, seed = 1)
example_topics <- fit_lda(item ~ customer, baskets, k = 4, seed = 1)

expect_refusal <- function(code, pattern) {
  error <- testthat::expect_error(code, class = "mazeru_error")
  testthat::expect_match(gsub("\\s+", " ", conditionMessage(error)), pattern)
}

expect_near <- function(actual, expected, within) {
  if (length(actual) == 0 || !length(expected) %in% c(1, length(actual))) {
    return(testthat::fail("There is nothing to compare, or the lengths differ."))
  }
  testthat::expect_lte(max(abs(unname(actual) - unname(expected)) - within), 0)
}

# A fit in which every draw of some variables has been set by hand.
with_values <- function(fit, values) {
  for (name in names(values)) {
    fit$draws[, , name] <- values[[name]]
  }
  with_recovered_coordinates(fit)
}

expect_converged <- function(fit) testthat::expect_true(glance(fit)$converged)

# The posterior mean of `variable` lies within four Monte Carlo standard errors of `exact`.
expect_mean <- function(fit, variable, exact) {
  summary <- summary(fit, variable = variable)
  expect_near(summary$mean, exact, 4 * summary$sd / sqrt(summary$ess_bulk))
}

expect_evidence <- function(fit, exact, reference_error = 0) {
  evidence <- log_evidence(fit)
  testthat::expect_lt(evidence[["se"]], 0.05)
  expect_near(evidence[["estimate"]], exact, 4 * evidence[["se"]] + reference_error)
}

expect_draws <- function(plot) {
  testthat::expect_s3_class(withr::with_pdf(NULL, ggplot2::ggplotGrob(plot)), "gtable")
}

printed <- function(x) gsub("\\s+", " ", paste(utils::capture.output(print(x)), collapse = " "))

# Means and the log integral of a density that is given by its logs on an even grid.
quadrature <- function(log_density, cell) {
  weights <- exp(log_density - max(log_density))
  list(
    mean = function(x) sum(weights * x) / sum(weights),
    log_integral = max(log_density) + log(sum(weights) * cell)
  )
}

galaxies <- function() replace(MASS::galaxies / 1000, 78, 26.96)

public_data <- function(name, package) {
  testthat::skip_if_not_installed(package)
  get(utils::data(list = name, package = package, envir = environment()))
}

# Twenty customers on three occasions, with a column for each kind of model.
visits <- withr::with_seed(1, {
  data.frame(
    id = rep(1:20, 3),
    age = rep(21:40, 3),
    price = runif(60),
    count = rpois(60, c(1, 8)),
    yes = rbinom(60, 1, 0.5),
    shop = sample(c("a", "b", "c"), 60, TRUE),
    item = sample(letters[1:6], 60, TRUE)
  )
})

# Regressions with a factor, which other packages' methods are tried on.
shops <- transform(sweets[1:200, ], old = factor(age > 45, labels = c("no", "yes")))
shop_zip <- fit_zip(n_buy ~ price + old, shops, seed = 1)
shop_mixture <- fit_zip(n_buy ~ price + old, shops, k = 2, seed = 1)
shop_grid <- data.frame(price = 1, old = c("no", "yes"))
