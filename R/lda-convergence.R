# Judges a topic model's run. A fit either converges, by the R-hat and ESS of every variable, or
# only settles: see ?fit_lda.

is_judged <- function(fit) is.null(fit$archive) || length(fit$worst) > 0

#' @export
worst_diagnostics.mazeru_lda <- function(fit) {
  if (!is_judged(fit)) {
    return(list(rhat = NA_real_, ess_bulk = NA_real_, ess_tail = NA_real_))
  }
  stored <- unlist(NextMethod())
  if (is.null(fit$archive)) {
    return(as.list(stored))
  }
  # With one topic, `lp__` may be constant.
  list(
    rhat = pmax(fit$worst[1], stored[["rhat"]], na.rm = TRUE),
    ess_bulk = pmin(fit$worst[2], stored[["ess_bulk"]], na.rm = TRUE),
    ess_tail = min(fit$worst[3], stored[["ess_tail"]], na.rm = TRUE)
  )
}

#' @export
convergence_problems.mazeru_lda <- function(fit) {
  if (fit$approximate) {
    if (!fit$vb$converged) "the ELBO was still rising at the last iteration"
  } else if (pools_unlike_topics(fit)) {
    "the chains settled on different topics"
  } else if (is_judged(fit)) {
    mixing_problems(worst_diagnostics(fit), fit$sampling$chains)
  } else if (fit$arguments$relabel == "none" && min(fit$arguments$k, fit$sampling$chains) > 1) {
    "the draws pool topics that were not matched"
  } else if (is_still_rising(fit)) {
    "the topics were still improving while they were sampled"
  }
}

# Whether `lp__` rose from the first half of the draws to the second by more than its noise, and by
# four times as much as ends the default warm-up.
is_still_rising <- function(fit) {
  lp <- matrix(fit$draws[, , "lp__"], fit$sampling$iter_sampling)
  late <- seq_len(nrow(lp)) > nrow(lp) / 2
  rise <- mean(lp[late, ]) - mean(lp[!late, ])
  rounds <- min(1, nrow(lp) * fit$sampling$steps_per_draw / 100)
  noise <- stats::sd(lp[late, ] - rep(colMeans(lp[late, , drop = FALSE]), each = sum(late)))
  isTRUE(rise > 0.02 * rounds * sum(fit$table$frequency) && rise > 2 * noise)
}

#' @export
convergence_advice.mazeru_lda <- function(fit) {
  sampling <- fit$sampling
  if (fit$approximate) {
    return("Try another seed, or method = \"gibbs\".")
  }
  if (pools_unlike_topics(fit)) {
    return(paste(
      "An earlier version made this fit: its summaries describe chain",
      fit$reported_chains,
      "and its draws all chains. Refit it with update()."
    ))
  }
  if (identical(fit$arguments$relabel, "none") && fit$arguments$k > 1) {
    return(
      "The chains number the topics differently, as relabel = \"none\" allows. Use relabel =
       \"auto\" to align them."
    )
  }
  if (!is_judged(fit)) {
    return("Raise iter_warmup, or leave it out to warm up until they have settled.")
  }
  if (draw_count(fit) < 2000) {
    return("Raise iter_sampling, or leave it and steps_per_draw out.")
  }
  # At an ESS of 1,500, R-hat is below 1.01 for thousands of variables.
  worst <- worst_diagnostics(fit)
  factor <- max(2, 1500 / min(worst$ess_bulk, worst$ess_tail), na.rm = TRUE)
  steps <- min(signif(factor * sampling$steps_per_draw, 1), limits$steps)
  sprintf("Run longer, as with steps_per_draw = %d. A spare topic also slows the chains.", steps)
}

#' @export
glance.mazeru_lda <- function(x, ...) {
  table <- NextMethod()
  table$converged <- has_converged(x)
  table
}

# NA for a fit that has only settled.
has_converged <- function(fit) {
  length(convergence_problems(fit)) == 0 && (is_judged(fit) || fit$approximate || NA)
}

# Whether knowing a purchase's customer does not clearly help to predict it. Short chains flatter
# the gain by a few thousandths.
lacks_topics <- function(fit) {
  gain <- fit$left_out$gain
  fit$arguments$k > 1 && isTRUE(gain[["mean"]] < max(2 * gain[["se"]], 0.005))
}

no_topics_remark <- function(fit) {
  nouns <- nouns_of(fit)
  sprintf(
    "These topics may be noise: they predict a left-out %s no better from its own %s than from an
     average one. The data hold no topics, or too few %ss to show them.",
    nouns[["purchase"]],
    nouns[["customer"]],
    nouns[["purchase"]]
  ) |>
    gsub(pattern = "\\s+", replacement = " ")
}
