# The path that a topic model takes: purchases, priors, the samplers within their budgets, fit.

lda_defaults <- list(
  alpha = 0.5,
  beta = 0.1,
  numbers = 2.5e7, # in the draws of all chains
  small = 1e5, # purchases, up to which a fit gets several starts and may be repeated
  most_updates = 2.5e8, # in one chain of a repeated fit
  most_sweeps = 5e5, # likewise
  ample_ess = 1000, # at which R-hat is below 1.01 for thousands of variables
  overlap = 0.75, # between chains, for a topic to count as shared
  many_draws = 400 # enough to average out their own noise
)

fit_topics <- function(arguments) {
  arguments$k <- check_whole(arguments$k, max = limits$topics, arg = "k")
  check_choice(arguments$method, c("gibbs", "vb"), "method")
  sampling <- sampling_settings(arguments)
  read <- read_purchases(arguments)
  arguments <- read$arguments
  purchases <- read$purchases
  table <- read$table
  table$alpha <- concentrations(
    arguments$alpha %||% lda_defaults$alpha,
    seq_len(arguments$k),
    "alpha",
    "topic"
  )
  table$beta <- concentrations(
    arguments$beta %||% lda_defaults$beta,
    purchases$items,
    "beta",
    "item"
  )
  fit <- sample_topics(arguments, purchases, table, sampling)
  warn_unless_converged(fit)
  fit
}

# The parameters of a Dirichlet prior, one for each of `ids`.
concentrations <- function(x, ids, arg, noun) {
  if (!is.numeric(x) || !length(x) %in% c(1, length(ids)) || !isTRUE(all(x >= 1e-6 & x <= 1e9))) {
    refuse(
      "{.arg {arg}} must be one number, or one for each {noun} ({length(ids)}), from 1e-6 to 1e9."
    )
  }
  if (noun == "item" && length(x) > 1 && !is.null(names(x))) {
    x <- x[match_ids(ids, names(x))]
    if (anyNA(x)) {
      refuse(
        "{.arg {arg}} has names, but none for {.val {id_text(utils::head(ids[is.na(x)], 5))}}."
      )
    }
  }
  rep_len(as.double(x), length(ids))
}

# Fills in the sampling settings that the user left open, from the budgets of sweeps and memory.
lda_effort <- function(sampling, purchases, variables, sweeps = NULL) {
  sweeps <- sweeps %||% min(max(1e7 / purchases, 1000), 10000)
  warmup <- max(500, sweeps / 5)
  affordable <- min(max(lda_defaults$numbers %/% (sampling$chains * variables), 6), 1000)
  sampling$budgeted <- is.null(sampling$iter_sampling) && affordable < 1000
  sampling$starts <- if (is.null(sampling$iter_warmup) && purchases <= lda_defaults$small) 4 else 1
  sampling$iter_sampling <- as.integer(
    sampling$iter_sampling %||% min(affordable, if (purchases > lda_defaults$small) 500)
  )
  sampling$steps_per_draw <- sampling$steps_per_draw %||%
    max(1, round((sweeps - warmup) / sampling$iter_sampling))
  sampling$iter_warmup <- sampling$iter_warmup %||% ceiling(warmup / sampling$steps_per_draw)
  sampling
}

sample_topics <- function(arguments, purchases, table, settings) {
  count <- sum(table$frequency)
  variables <- arguments$k * (as.double(table$customers) + length(table$beta))
  sampling <- lda_effort(settings, count, variables)
  check_cells(
    (2 * sampling$iter_sampling + 10) * sampling$chains * variables,
    "The sampler",
    "Lower {.arg iter_sampling} and raise {.arg steps_per_draw}, or use fewer topics or items."
  )
  open <- is.null(c(settings$iter_warmup, settings$iter_sampling, settings$steps_per_draw))
  repeat {
    fit <- lda_fit(arguments, purchases, table, sampling)
    sweeps <- if (open && is_worth_repeating(fit)) sweeps_to_converge(fit) else 0
    if (sweeps < 2 * sweep_count(sampling)) {
      return(fit)
    }
    sampling <- lda_effort(settings, count, variables, sweeps)
  }
}

sweep_count <- function(sampling) {
  sampling$steps_per_draw * (sampling$iter_warmup + sampling$iter_sampling)
}

# With few draws, their own noise would keep some R-hat high however many sweeps lay between them.
is_worth_repeating <- function(fit) {
  all(
    !fit$approximate,
    fit$sampling$iter_sampling >= lda_defaults$many_draws,
    sum(fit$table$frequency) <= lda_defaults$small,
    length(convergence_problems(fit)) > 0
  )
}

# The sweeps that should give an ample ESS, as far as the budgets allow.
sweeps_to_converge <- function(fit) {
  sampling <- fit$sampling
  # Chains that found different topics have a tiny ESS, which says little about what would do.
  shortfall <- lda_defaults$ample_ess / worst_diagnostics(fit)$ess_bulk
  factor <- if (length(unshared_topics(fit)) > 0) 4 else min(shortfall, 25, na.rm = TRUE)
  wanted <- 1.25 * factor * sampling$steps_per_draw * sampling$iter_sampling
  min(
    max(wanted, 2 * sweep_count(sampling)),
    lda_defaults$most_sweeps,
    lda_defaults$most_updates / sum(fit$table$frequency)
  )
}

lda_fit <- function(arguments, purchases, table, sampling) {
  approximate <- arguments$method == "vb"
  run <- function(core, ...) supervised(core, ..., label = "Fitting topics", cores = sampling$cores)
  result <- run(if (approximate) core_lda_variational else core_lda_gibbs, table, sampling)
  summary <- run(core_summarise, result$draws, sampling$iter_sampling, sampling$chains)
  shared <- result$overlap >= lda_defaults$overlap
  chains <- if (all(shared)) seq_len(sampling$chains) else result$best_chain
  if (!all(shared)) {
    best <- matrix(result$draws, sampling$iter_sampling)[, seq_len(sampling$chains) == chains]
    estimates <- setdiff(names(summary), diagnostic_columns)
    summary[estimates] <- run(core_summarise, best, sampling$iter_sampling, 1L)[estimates]
  }
  if (approximate) {
    summary[diagnostic_columns] <- list(rep(NA_real_, length(summary$mean)))
  }
  k <- seq_len(arguments$k)
  variables <- c(
    paste0("theta[", seq_len(table$customers), rep(paste0(",", k, "]"), each = table$customers)),
    paste0(paste0("phi[", k, ","), rep(paste0(seq_along(table$beta), "]"), each = arguments$k)),
    if (!approximate) "lp__"
  )
  # Many draws average out their own noise. With few, the exact conditional means are much closer.
  many <- sampling$iter_sampling * length(chains) >= lda_defaults$many_draws
  means <- if (many) {
    summary$mean[seq_along(result$means)]
  } else if (all(shared)) {
    result$means
  } else {
    result$best_means
  }
  new_fit(
    "mazeru_lda",
    result$draws,
    variables,
    summary,
    sampling[c("chains", "iter_warmup", "iter_sampling", "steps_per_draw", "seed", "budgeted")],
    arguments = arguments,
    table = table,
    customers = purchases$customers,
    items = purchases$items,
    names = purchases$names,
    priors = lda_priors(arguments, table),
    means = means,
    reported_chains = chains,
    overlap = result$overlap,
    approximate = approximate,
    elbo = result$elbo,
    vb = result[c("starts", "converged")[approximate]]
  )
}

lda_priors <- function(arguments, table) {
  describe <- function(x) {
    if (all(x == x[1])) {
      x <- x[1]
    }
    sub(
      "\\)$",
      if (length(x) > 10) ", ...)" else ")",
      format_prior(new_prior("dirichlet", utils::head(x, 10)))
    )
  }
  new_frame(list(
    variable = c("theta", "phi"),
    prior = c(describe(table$alpha), describe(table$beta)),
    source = ifelse(c(is.null(arguments$alpha), is.null(arguments$beta)), "default", "user"),
    note = c("alpha", "beta")
  ))
}

#' @export
is_intact.mazeru_lda <- function(fit) {
  size <- fit$arguments$k * (length(fit$customers) + length(fit$items))
  all(
    c("arguments", "table", "names", "priors", "reported_chains", "approximate") %in% names(fit),
    length(fit$means) == size,
    nrow(fit$summary) == size + !fit$approximate,
    length(fit$table$alpha) == fit$arguments$k,
    length(fit$table$beta) == length(fit$items),
    identical(fit$table$customers, length(fit$customers)),
    length(fit$table$index) > 0,
    length(fit$reported_chains) > 0,
    fit$reported_chains %in% seq_len(fit$sampling$chains),
    length(size) == 1
  )
}
