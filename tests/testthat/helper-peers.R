# Models that other packages fit too, on data ample enough for the prior not to matter.

expect_ratio <- function(actual, expected, within) {
  testthat::expect_length(actual, length(expected))
  expect_near(actual / expected, 1, within)
}

exposures <- withr::with_seed(1, {
  rows <- 2000
  data <- data.frame(
    g = factor(sample(c("a", "b"), rows, TRUE)),
    region = factor(sample(c("east", "north", "west"), rows, TRUE)),
    x = runif(rows),
    weeks = runif(rows, 20, 80),
    day = as.Date("2024-01-01") + sample(300, rows, TRUE),
    n = sample(10:19, rows, TRUE)
  )
  data$count <- rpois(rows, data$weeks * c(0.05, 0.1)[data$g] * exp(0.3 * data$x))
  data$y <- data$count * rbinom(rows, 1, c(0.5, 0.8)[data$g])
  data$wins <- rbinom(rows, data$n, plogis(c(-1.5, 0.3)[data$g] + data$x))
  data
})

# A function that makes its value when it is first called, and skips the test without `package`.
once <- function(package, value) {
  function() {
    testthat::skip_if_not_installed(package)
    value
  }
}

zero_fits <- once("pscl", {
  formula <- y ~ g + x + offset(log(weeks)) | g
  list(
    zeroinfl = pscl::zeroinfl(formula, exposures),
    peer_hurdle = pscl::hurdle(formula, exposures),
    zip = fit_zip(formula, exposures, seed = 1),
    hurdle = fit_hurdle(formula, exposures, seed = 1)
  )
})

# flexmix's intercepts, slopes and sigmas have a column per component.
two_lines <- once("flexmix", withr::with_seed(1, {
  data <- data.frame(x = runif(900, 0, 5), class = rep(c(1, 1, 2), 300))
  data$y <- c(0, 20)[data$class] + c(1, -2)[data$class] * data$x + rnorm(900, 0, data$class / 2)
  peer <- flexmix::flexmix(y ~ x, data, cluster = data$class)
  list(
    fit = fit_mixture(y ~ x, data, family = "gaussian", seed = 1),
    peer = flexmix::parameters(peer),
    shares = peer@prior
  )
}))

means_of <- function(fit, ...) {
  summary(quietly(emmeans::emmeans(fit, ~g, data = exposures, ...)), type = "response")[[2]]
}
