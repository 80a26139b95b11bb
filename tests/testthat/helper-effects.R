# Data with grouped terms, and their calibration.

# `levels` customers with `rows` rows each, and a response of each kind.
panel_data <- function(levels, rows, sd = 0.7) {
  data <- data.frame(id = rep(seq_len(levels), each = rows), x = rnorm(levels * rows, 2))
  data$shop <- letters[data$id %% 3 + 1]
  data$week <- rep(seq_len(rows), levels)
  eta <- 0.2 * data$x + rnorm(levels, 0, sd)[data$id]
  transform(data, count = rpois(length(eta), exp(eta)), amount = rnorm(length(eta), eta))
}

# Sets of two to four alternatives. `slopes` has a row for each customer.
choice_data <- function(slopes, sets) {
  sizes <- sample(2:4, nrow(slopes) * sets, TRUE)
  set <- rep(seq_along(sizes), sizes) - 1
  data <- data.frame(id = set %/% sets + 1, trip = set %% sets + 1)
  data$brand <- letters[sequence(sizes)]
  data[c("price", "display")] <- rnorm(2 * nrow(data))
  utility <- rowSums(data[c("price", "display")] * slopes[data$id, ]) - log(rexp(nrow(data)))
  data$chosen <- utility == ave(utility, set, FUN = max)
  data
}

softmax_within <- function(utility, ...) exp(utility) / ave(exp(utility), ..., FUN = sum)

# The log density of one level's `y` under a normal intercept, which is multivariate normal.
intercept_log_lik <- function(y, mean, sd, sigma) {
  n <- length(y)
  total <- sigma^2 + n * sd^2
  residual <- y - mean
  squares <- (sum(residual^2) - sd^2 * sum(residual)^2 / total) / sigma^2
  -(n * log(2 * pi) + (n - 1) * log(sigma^2) + log(total) + squares) / 2
}

effect_priors <- c(b_Intercept ~ normal(0, 1), b ~ normal(0, 0.5), sd ~ normal(0, 1))

# The truth above the draws of the same variables.
with_truth <- function(truth, fitter, ..., prior = NULL) {
  fit <- rlang::exec(fitter, ..., prior = c(effect_priors, prior), !!!calibration_sampling)
  rbind(truth, as.matrix(fit, variable = names(truth))[, names(truth)])
}

# Deviations and a correlation from their priors, and effects from those.
draw_spread <- function(levels) {
  sd <- abs(rnorm(2))
  cor <- 2 * rbeta(1, 2, 2) - 1
  effects <- matrix(rnorm(2 * levels), levels) %*% chol(matrix(c(1, cor, cor, 1), 2))
  list(sd = sd, cor = cor, effects = effects * rep(sd, each = levels))
}

# A prior with half its mass below 0.07 stands for a true deviation of 0.
intercept_study <- function(levels, rows, scale = 1) {
  function() {
    truth <- c(b_Intercept = rnorm(1), sd_id__Intercept = abs(rnorm(1, 0, scale)))
    effects <- rnorm(levels, 0, truth[2])
    data <- data.frame(id = rep(seq_len(levels), rows))
    data$y <- rpois(nrow(data), exp(truth[1] + effects[data$id]))
    prior <- c(b_Intercept ~ normal(0, 1), sd ~ normal(0, scale))
    fit <- rlang::exec(fit_mixture, y ~ (1 | id), data, 1, prior = prior, !!!calibration_sampling)
    truth <- c(truth, "r_id[2,Intercept]" = effects[2])
    rbind(truth, as.matrix(fit)[, names(truth)])
  }
}

slope_study <- function() {
  spread <- draw_spread(12)
  b <- rnorm(2, 0, c(1, 0.5))
  data <- data.frame(id = rep(1:12, 6), x = rnorm(72, 1))
  own <- spread$effects[data$id, ]
  data$y <- rbinom(72, 1, plogis(b[1] + own[, 1] + (b[2] + own[, 2]) * data$x))
  names <- c("b_Intercept", "b_x", "sd_id__Intercept", "sd_id__x", "cor_id__Intercept__x")
  truth <- c(b, spread$sd, spread$cor, spread$effects[1, 2])
  names(truth) <- c(names, "r_id[1,x]")
  with_truth(truth, fit_mixture, y ~ x + (x | id), data, 1, "binomial", prior = cor ~ lkj(2))
}

# Two crossed factors on the mean, and one of them on the zeros.
crossed_study <- function() {
  sd <- abs(rnorm(3))
  b <- rnorm(2)
  data <- expand.grid(a = 1:8, c = 1:5)
  effects <- Map(rnorm, c(8, 5, 8), 0, sd)
  counted <- runif(40) > plogis(b[2] + effects[[3]][data$a])
  data$y <- counted * rpois(40, exp(b[1] + effects[[1]][data$a] + effects[[2]][data$c]))
  truth <- c(b, sd, effects[[2]][1], effects[[3]][1])
  names(truth) <- c(
    "b_Intercept", "b_zi_Intercept", "sd_a__Intercept", "sd_c__Intercept", "sd_a__zi_Intercept",
    "r_c[1,Intercept]", "r_a__zi[1,Intercept]"
  )
  formula <- y ~ (1 | a) + (1 | c) | (1 | a)
  fitter <- function(..., prior) fit_zip(..., prior = prior[-2])
  with_truth(truth, fitter, formula, data, prior = b_zi_Intercept ~ normal(0, 1))
}

# Two classes. With `grouped`, a customer has one class and one effect; else an effect for each.
class_effects_study <- function(grouped) {
  function() {
    weight <- proportions(rgamma(2, 3))
    classes <- list(b = rnorm(2), slope = rnorm(2, 0, 0.5), sd = abs(rnorm(2)))
    data <- expand.grid(x = -1:2, id = 1:12)
    class <- if (grouped) sample(2, 12, TRUE, weight)[data$id] else sample(2, 48, TRUE, weight)
    effects <- matrix(rnorm(24, 0, rep(classes$sd, each = 12)), 12)
    own <- effects[cbind(data$id, class)]
    data$y <- rpois(48, exp(classes$b[class] + classes$slope[class] * data$x + own))
    truth <- c(weight, unlist(classes), if (grouped) own[1] else effects[1, ])
    stems <- c("weight", "b_Intercept", "b_x", "sd_id__Intercept")
    first <- if (grouped) "r_id[1,Intercept]" else sprintf("r_id[1,Intercept,%d]", 1:2)
    names(truth) <- c(sprintf("%s[%d]", rep(stems, each = 2), 1:2), first)
    values <- with_truth(
      truth,
      fit_mixture,
      y ~ x + (1 | id),
      data,
      group = if (grouped) ~id,
      prior = weight ~ dirichlet(3)
    )
    average <- function(columns) rowSums(values[, 1:2] * values[, columns])
    cbind(sapply(list(1:2, 3:4, 5:6, 7:8), average), if (grouped) values[, 9] else average(9:10))
  }
}

hierarchical_logit_study <- function() {
  spread <- draw_spread(15)
  b <- rnorm(2, 0, 0.5)
  data <- choice_data(spread$effects + rep(b, each = 15), 5)
  truth <- c(b, spread$sd, spread$cor, spread$effects[1, 1])
  names(truth) <- c(
    "b_price", "b_display", "sd_id__price", "sd_id__display", "cor_id__price__display",
    "r_id[1,price]"
  )
  formula <- chosen ~ price + display + (price + display | id)
  fitter <- function(..., prior) fit_choice(..., prior = prior[-1])
  with_truth(truth, fitter, formula, data, ~trip, prior = cor ~ lkj(2))
}

effect_studies <- function() {
  list(
    "effects, three levels" = intercept_study(3, 8),
    "effects, one row per level" = intercept_study(30, 1),
    "effects, a deviation near 0" = intercept_study(10, 4, 0.1),
    "effects, correlated slopes" = slope_study,
    "effects, crossed" = crossed_study,
    "effects, growth mixture" = class_effects_study(TRUE),
    "effects, for each component" = class_effects_study(FALSE),
    "effects, hierarchical logit" = hierarchical_logit_study
  )
}
