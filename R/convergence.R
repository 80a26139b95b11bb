# Judges a fit's diagnostics, and says what to do about them.

worst_diagnostics <- function(fit) UseMethod("worst_diagnostics")

#' @export
worst_diagnostics.mazeru_fit <- function(fit) {
  # A flat prior leaves only rounding noise in `lprior`.
  judged <- which(fit$summary$variable != "lprior" & fit$summary$sd > 1e-13 * abs(fit$summary$mean))
  summary <- take_rows(fit$summary[diagnostic_columns], if (length(judged) > 0) judged else 1)
  summary <- rbind(summary, fit$slowest_effects[diagnostic_columns])
  # A variable that mostly sits on one value has no tail to judge.
  list(
    rhat = max(summary$rhat),
    ess_bulk = min(summary$ess_bulk),
    ess_tail = min(summary$ess_tail, Inf, na.rm = TRUE)
  )
}

# A sentence for each thing that is wrong; none if the fit has converged.
convergence_problems <- function(fit) UseMethod("convergence_problems")

#' @export
convergence_problems.mazeru_mixture <- function(fit) { # nolint: object_length_linter.
  worst <- worst_diagnostics(fit)
  c(
    mixing_problems(worst, fit$sampling$chains),
    if (!anyNA(worst)) sampler_problems(fit$sampling)
  )
}

mixing_problems <- function(worst, chains) {
  if (is.na(worst$rhat) || is.na(worst$ess_bulk)) {
    return("there are too few distinct draws to compute R-hat and ESS")
  }
  ess <- min(worst$ess_bulk, worst$ess_tail)
  wanted <- 100 * min(chains, 4)
  c(
    if (worst$rhat > 1.01) sprintf("the largest R-hat is %.3f, above 1.01", worst$rhat),
    if (ess < wanted) sprintf("the smallest ESS is %.0f, below %d", ess, wanted)
  )
}

# The share of NUTS's trajectories that were "divergent", or "saturated" the tree depth.
trajectory_share <- function(moves, fault) {
  sum(moves[[fault]]) / max(1, moves$steps[moves$name == "Nuts"])
}

# Other moves reach the places where trajectories fail, but only as often as they are accepted.
sampler_problems <- function(sampling) {
  moves <- sampling$moves
  if (is.null(moves)) {
    # Format 1 did not count them.
    limit <- if (isTRUE(sampling$jumps_per_step > 0)) 0.1 else 0.001
    return(if (isTRUE(sampling$divergence_rate > limit)) describe_divergences(sampling))
  }
  rescues <- sum(moves$accepted[moves$name != "Nuts"])
  saturated <- trajectory_share(moves, "saturated")
  c(
    if (sampling$divergence_rate > 0.001 && rescues < 10 * sum(moves$divergent)) {
      describe_divergences(sampling)
    },
    if (saturated > 0.1 && rescues < sum(moves$saturated)) {
      sprintf("%.0f%% of the trajectories stopped at the largest tree depth", 100 * saturated)
    },
    if (isTRUE(sampling$rivals_are_apart)) {
      "the random effects allow another mode about as good, which the chains could not reach"
    },
    if (!sampling$searches_agree) {
      sprintf(
        "only %d of %d independent searches reached the best mode, so a better one may exist",
        sampling$agreeing_searches,
        sampling$searches
      )
    }
  )
}

describe_divergences <- function(sampling) {
  sprintf("%.1f%% of the trajectories diverged", 100 * sampling$divergence_rate)
}

convergence_advice <- function(fit) UseMethod("convergence_advice")

#' @export
convergence_advice.mazeru_mixture <- function(fit) {
  if (fit$arguments$relabel == "none" && fit$spec$k > 1) {
    return(
      "The chains label the components differently, as relabel = \"none\" allows. Use relabel =
       \"auto\" to align them."
    )
  }
  if (isFALSE(fit$sampling$searches_agree) || isTRUE(fit$sampling$rivals_are_apart)) {
    return(
      "The data can be divided in very many ways: try another k, and compare the log_evidence() of
       several seeds. See ?mazeru_diagnostics."
    )
  }
  paste0(
    "Raise iter_sampling or steps_per_draw",
    if (fit$spec$k > 1) ", try a smaller k",
    ", or use tighter priors. See ?mazeru_diagnostics."
  )
}

warn_unless_converged <- function(fit) {
  problems <- convergence_problems(fit)
  if (length(problems) > 0) {
    caution(
      c(
        "The fit has not converged: {paste(problems, collapse = '; ')}.",
        i = "{convergence_advice(fit)}"
      ),
      class = "mazeru_not_converged"
    )
  }
}

print_convergence <- function(fit) {
  problems <- convergence_problems(fit)
  if (length(problems) > 0) {
    return(say(
      "The fit has not converged: ",
      paste(problems, collapse = "; "),
      ". ",
      convergence_advice(fit)
    ))
  }
  worst <- worst_diagnostics(fit)
  rate <- fit$sampling$divergence_rate
  say(
    sprintf(
      "Converged: R-hat at most %.3f, bulk ESS at least %s",
      worst$rhat,
      with_commas(round(worst$ess_bulk))
    ),
    if (isTRUE(rate > 0)) sprintf(", %.2g%% of trajectories divergent", 100 * rate),
    if (isTRUE(rate == 0)) ", no divergences",
    "."
  )
}

spare_advice <- function(fit) {
  paste(
    "The data support fewer than",
    fit$spec$k,
    "components: a spare one is nearly empty or copies another.",
    "Compare values of k with choose_k()."
  )
}
