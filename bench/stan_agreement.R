# Holds each Stan program of the lectures against the fit that stands beside it: the posterior means
# and standard deviations of its parameters and generated quantities must agree within Monte Carlo
# error. Needs cmdstanr with CmdStan. An argument picks programs by name.
source("bench/common.R")

# The objects that a lecture's code makes.
lecture <- function(name) {
  objects <- new.env()
  file <- file.path("vignettes/code", paste0(name, ".R"))
  utils::capture.output(quietly(sys.source(file, objects)))
  objects
}
delayedAssign("mixing", lecture("mixing"))
delayedAssign("zeros", lecture("zeros"))
delayedAssign("topics", lecture("topics"))

compiled <- tools::R_user_dir("mazeru", "cache")
dir.create(compiled, showWarnings = FALSE, recursive = TRUE)

# Four chains, with the default length.
stan <- function(program, data) {
  file <- system.file("stan", paste0(program, ".stan"), package = "mazeru")
  model <- cmdstanr::cmdstan_model(file, dir = compiled)
  utils::capture.output(fit <- quietly(model$sample(data, seed = 1, sig_figs = 15)))
  unclass(fit$draws(format = "matrix"))
}

counts <- function(data) list(N = nrow(data), y = data$n_buy)

# The columns of each matrix in `...`, under Stan's names.
generated <- function(columns, ...) {
  quantities <- list(...)
  draws <- do.call(cbind, lapply(quantities, function(draws) draws[, columns]))
  colnames(draws) <- sprintf("%s[%d]", rep(names(quantities), each = length(columns)), columns)
  draws
}

# The draws of a fit to `data`, for one customer with each count.
fit_draws <- function(fit, data, quantities) {
  rows <- which(!duplicated(data$n_buy))
  own <- c(
    if (identical(fit$arguments$mixing, "individual")) sprintf("weight[%d,2]", rows),
    if (identical(fit$arguments$zi, "individual")) sprintf("zi[%d]", rows)
  )
  all <- list(
    log_lik = log_lik(fit),
    y_rep = posterior_predict(fit),
    y_cond = posterior_predict(fit, conditional = TRUE)
  )
  cbind(
    as.matrix(fit, variable = c(names(coef(fit)), own)),
    do.call(generated, c(list(rows), all[quantities]))
  )
}

# Estimates and their standard errors, from draws that are stacked chain after chain.
moments <- function(draws) {
  of <- function(statistic, estimate, error) {
    data.frame(
      variable = colnames(draws),
      statistic,
      estimate = apply(draws, 2, estimate),
      se = apply(draws, 2, function(x) error(matrix(x, ncol = 4)))
    )
  }
  rbind(of("mean", mean, posterior::mcse_mean), of("sd", stats::sd, posterior::mcse_sd))
}

# `membership()` gives only means, so their errors come from batches of draws.
membership_means <- function(fit, row, columns, variable) {
  ids <- seq_len(posterior::ndraws(fit))
  batches <- rbind(sapply(split(ids, cut(ids, 40)), function(batch) {
    unlist(membership(fit, draw_ids = batch)[row, columns])
  }))
  se <- apply(batches, 1, stats::sd) / sqrt(40)
  data.frame(variable, statistic = "mean", estimate = rowMeans(batches), se)
}

# The limit is one that a right program passes 999 times in 1,000.
agreement <- function(theirs, ours, means = NULL) {
  ours <- rbind(moments(ours), means)
  theirs <- theirs[, unique(ours$variable)]
  both <- merge(ours, moments(theirs), by = c("variable", "statistic"))
  z <- abs(both$estimate.x - both$estimate.y) / sqrt(both$se.x^2 + both$se.y^2)
  data.frame(
    compared = length(z),
    largest_z = max(z),
    limit = stats::qnorm(0.0005 / length(z), lower.tail = FALSE),
    at = paste(both$statistic, both$variable)[which.max(z)],
    stan_rhat = max(apply(theirs, 2, function(x) posterior::rhat(matrix(x, ncol = 4))))
  )
}

# For programs whose generated quantities all have draws.
against <- function(program, fit, data, quantities) {
  agreement(stan(program, counts(data)), fit_draws(fit, data, quantities))
}

by_rate <- function(draws) {
  draws <- draws[, c("lambda[1]", "lambda[2]", "weight[1]", "weight[2]")]
  swapped <- draws[, 1] > draws[, 2]
  draws[swapped, ] <- draws[swapped, c(2, 1, 4, 3)]
  draws
}

# Stan's draws, with each chain's topics numbered as those of `fit` that they most resemble.
by_topic <- function(draws, fit) {
  k <- fit$arguments$k
  phi <- startsWith(colnames(draws), "phi[")
  theta <- startsWith(colnames(draws), "theta[")
  ours <- matrix(colMeans(as.matrix(fit, variable = colnames(draws)[phi])), k)
  for (rows in split(seq_len(nrow(draws)), cut(seq_len(nrow(draws)), 4))) {
    order <- max.col(stats::cor(t(ours), t(matrix(colMeans(draws[rows, phi]), k))))
    draws[rows, phi] <- draws[rows, matrix(which(phi), k)[order, ]]
    draws[rows, theta] <- draws[rows, matrix(which(theta), ncol = k)[, order]]
  }
  draws
}

cases <- list(
  poisson_mixture_unordered = function(program) {
    agreement(by_rate(stan(program, counts(mixing$buyers))), by_rate(as.matrix(mixing$unordered)))
  },
  poisson_mixture = function(program) {
    row <- match(5, mixing$buyers$n_buy)
    agreement(
      stan(program, counts(mixing$buyers)),
      fit_draws(mixing$fit, mixing$buyers, c("log_lik", "y_rep", "y_cond")),
      membership_means(mixing$fit, row, "p_2", sprintf("p_2[%d]", row))
    )
  },
  poisson_mixture_individual = function(program) {
    against(program, mixing$individual, mixing$buyers, "y_rep")
  },
  poisson_mixture_any_k = function(program) {
    theirs <- stan(program, c(counts(mixing$buyers), K = 3))
    ours <- as.matrix(mixing$spare, variable = c("lambda", "weight"))
    # An empty component's rate follows its Cauchy prior, which has no mean.
    agreement(log(theirs[, colnames(ours)]), log(ours))
  },
  zip = function(program) against(program, zeros$zip, sweets, c("log_lik", "y_rep")),
  zip_mixture = function(program) {
    row <- match(0, sweets$n_buy)
    variables <- sprintf("membership[%d,%d]", row, 1:3)
    agreement(
      stan(program, counts(sweets)),
      fit_draws(zeros$three, sweets, c("log_lik", "y_rep")),
      membership_means(zeros$three, row, c("p_zero", "p_1", "p_2"), variables)
    )
  },
  zip_mixture_individual = function(program) {
    against(program, zeros$individual, sweets, c("y_rep", "y_cond"))
  },
  hurdle_mixture = function(program) against(program, zeros$hurdle, sweets, c("log_lik", "y_rep")),
  lda = function(program) {
    fit <- topics$fit
    rows <- seq(1, nrow(baskets), 20)
    ours <- cbind(
      as.matrix(fit, variable = c("theta", "phi")),
      generated(rows, log_lik = log_lik(fit), item_rep = posterior_predict(fit))
    )
    agreement(by_topic(stan(program, topics$stan_data), fit), ours)
  }
)

cases <- chosen(cases)
results <- do.call(rbind, Map(function(case, program) case(program), cases, names(cases)))
print(results, digits = 3)
stopifnot(results$largest_z < results$limit)
