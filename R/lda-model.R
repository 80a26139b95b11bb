# The path that a topic model takes: purchases, priors, the core, fit.

# Unless it may `extend`, a small fit that has not converged is left at its first length.
fit_topics <- function(arguments, extend = TRUE) {
  arguments <- check_topic_arguments(arguments)
  sampling <- sampling_settings(arguments)
  read <- read_purchases(arguments)
  prevalence <- learn_prevalence(read$arguments, read$purchases)
  parts <- c(
    read[c("arguments", "table")],
    read$purchases[c("customers", "items", "names")],
    list(
      prevalence = prevalence$recipe,
      model = topic_model(read$arguments, read$purchases, read$table, prevalence)
    )
  )
  fit <- sample_topics(parts, sampling, extend)
  if (lacks_topics(fit)) {
    caution("{no_topics_remark(fit)}", class = "mazeru_no_topics")
  } else {
    warn_unless_converged(fit)
  }
  fit
}

check_topic_arguments <- function(arguments) {
  arguments$k <- check_whole(arguments$k, max = limits$topics, arg = "k")
  check_choice(arguments$method, c("gibbs", "vb"), "method")
  check_choice(arguments$relabel, c("auto", "none"), "relabel")
  arguments$prevalence <- check_prevalence(arguments$prevalence)
  if (!is.null(arguments$prevalence) && !is.null(arguments$alpha)) {
    refuse("{.arg prevalence} makes {.arg alpha} depend on covariates, so leave {.arg alpha} out.")
  }
  sampled <- c(
    keywords = !is.null(arguments$keywords),
    prevalence = !is.null(arguments$prevalence),
    relabel = arguments$relabel == "none"
  )
  if (arguments$method == "vb" && any(sampled)) {
    refuse("{.code method = \"vb\"} takes no {.arg {names(which(sampled))}}.")
  }
  arguments
}

topic_parts <- c("arguments", "table", "customers", "items", "names", "prevalence", "model")

# The same model, fitted without the input rows `held_out`.
refit_topics_without <- function(fit, held_out) {
  parts <- unclass(topic_fit(fit))[topic_parts]
  parts$table$frequency <- parts$table$frequency - held_out_counts(parts$table, held_out)
  sample_topics(parts, sampling_settings(replace(parts$arguments, "seed", fit$sampling$seed)))
}

sample_topics <- function(parts, sampling, extend = TRUE) {
  approximate <- parts$arguments$method == "vb"
  check_topics_size(parts, sampling, approximate)
  sampling[c("relabel", "extend")] <- list(parts$arguments$relabel == "auto", extend)
  if (approximate) {
    sampling$iter_sampling <- sampling$iter_sampling %||%
      if (topic_variable_count(parts) > 8000) 100L else 1000L
  }
  run <- function(core, ...) supervised(core, ..., label = "Fitting topics", cores = sampling$cores)
  core <- if (approximate) core_lda_variational else core_lda_gibbs
  result <- run(core, parts$table, parts$model, sampling)
  found <- result$findings
  steps <- result$steps_per_draw %||% 1L
  sampling <- list(
    chains = sampling$chains,
    iter_warmup = ceiling((result$warmup_sweeps %||% 0) / steps),
    iter_sampling = result$iter_sampling %||% sampling$iter_sampling,
    steps_per_draw = steps,
    seed = sampling$seed
  )
  draws <- state_draws(parts, found$archive, result$log_probabilities)
  summary <- run(core_summarise, c(draws), sampling$iter_sampling, sampling$chains)
  fit <- new_fit(
    "mazeru_lda",
    c(draws),
    as.character(colnames(draws)),
    without_diagnostics(summary, approximate),
    sampling,
    priors = lda_priors(parts$model),
    archive = found$archive,
    means = found$means,
    stability = found$stability,
    left_out = list(log_chances = found$log_chances, gain = mean_with_error(found$gains)),
    regrouped = isTRUE(result$regrouped),
    worst = result$worst,
    approximate = approximate,
    elbo = result$elbo,
    vb = result[c("starts", "converged")[approximate]]
  )
  fit[topic_parts] <- parts[topic_parts]
  fit
}

mean_with_error <- function(x) c(mean = mean(x), se = stats::sd(x) / sqrt(length(x)))

check_topics_size <- function(parts, sampling, approximate) {
  variables <- topic_variable_count(parts)
  check_cells(4 * sampling$chains * variables, "The sampler", "Use fewer topics, chains or items.")
  # A state takes about two bytes for each count that is not zero, and is held twice.
  state <- min(variables, 2 * sum(parts$table$frequency)) / 2 +
    4 * parts$model$topics * (parts$model$design$columns %||% 1)
  states <- if (approximate) 1 else sampling$chains * (sampling$iter_sampling %||% 10)
  advice <- "Lower {.arg iter_sampling}, and raise {.arg steps_per_draw}."
  check_cells(states * state, "The sampler", advice)
}

# The variables that a fit stores, as a matrix with a row per draw: what it learnt of the priors,
# and `lp__`.
state_draws <- function(parts, archive, log_probabilities) {
  k <- parts$model$topics
  states <- length(archive$scales)
  coefficients <- t(matrix(archive$coefficients, ncol = states))
  learnt <- if (!is.null(parts$prevalence)) {
    prevalence_draws(parts$prevalence, coefficients, k)
  } else if (is.null(parts$model$alpha)) {
    `colnames<-`(exp(coefficients), sprintf("alpha[%d]", seq_len(k)))
  }
  beta <- if (is.null(parts$model$beta)) archive$scales
  draws <- cbind(matrix(0, states, 0), learnt, beta = beta, lp__ = log_probabilities)
  draws[rep(seq_len(states), each = archive$draws_per_state), , drop = FALSE]
}

# A checked fit, in the present format.
topic_fit <- function(fit) current_format(check_fit(fit, "mazeru_lda"))

#' @export
is_intact.mazeru_lda <- function(fit) {
  fit <- current_format(fit)
  archive <- fit$archive
  all(
    c(setdiff(topic_parts, "prevalence"), "priors", "approximate", "regrouped") %in% names(fit),
    identical(fit$model$topics, fit$arguments$k),
    identical(fit$model$items, length(fit$items)),
    identical(fit$table$customers, length(fit$customers)),
    length(fit$means) == topic_variable_count(fit),
    length(fit$stability) == fit$model$topics,
    length(fit$table$index) > 0,
    if (is.null(archive)) {
      nrow(fit$summary) == length(fit$means) + !fit$approximate &&
        length(fit$reported_chains) > 0 &&
        all(fit$reported_chains %in% seq_len(fit$sampling$chains))
    } else {
      isTRUE(length(archive$scales) * archive$draws_per_state == draw_count(fit))
    }
  )
}
