#' Compare numbers of components
#'
#' Refits a model for each `k`, with the same data, priors and settings, and compares the fits in
#' two ways. Cross-validation asks which predicts best, and hardly minds a spare component. The
#' evidence asks which most probably made the data, and depends on the prior. The printed table ends
#' with one recommendation, and says when the largest `k` that you tried has won.
#'
#' A copy of a component costs the evidence almost nothing, so `probability` counts only *distinct*
#' components. A pair is distinct with probability `1 - exp(-4 * B)`, where `B` is the Bhattacharyya
#' distance between their distributions of a typical unit: 0.39 for equally wide normals one
#' standard deviation apart, and 0.86 at two. A component that expects `n` units is occupied with
#' probability `1 - exp(-n / 3)`. This is a non-local prior (Fúquene, Steel and Rossell 2019).
#'
#' The refits run under your [future::plan()], and the results do not depend on it.
#'
#' A topic model has no evidence, and is compared as [choose_k_topics] describes.
#'
#' @param object A fit.
#' @param k A vector of whole numbers.
#' @param x The result of `choose_k()`.
#' @param ... Ignored.
#' @return A data frame with a row per `k`: `elpd` from [loo()]; `elpd_diff` and `se_diff`, against
#'   the best; `log_evidence` and `se_log_evidence`; the posterior probability that all its
#'   components are `distinct`; the `probability` of that `k`, in proportion to the evidence times
#'   `distinct`; whether the fit `converged`; and the `fit` itself.
#' @examples
#' comparison <- choose_k(fit_zip(n_buy ~ 1, sweets), k = 1:3)
#' comparison
#' plot(comparison)
#' @export
choose_k <- function(object, k = 1:5) {
  arguments <- refit_arguments(check_fit(object))
  arguments$seed <- object$sampling$seed
  compare_k(object, k, arguments)
}

compare_k <- function(fit, k, arguments) UseMethod("compare_k")

#' @export
compare_k.mazeru_mixture <- function(fit, k, arguments) {
  k <- check_candidates(k, limits$components)
  if (arguments$prior_only) {
    refuse("A fit with {.code prior_only = TRUE} has no data to choose {.arg k} by.")
  }
  k <- with_room_for_labels(k, length(fit$recipe$labels))
  arguments$relabel <- "auto"
  largest <- replace(arguments, "k", max(k))
  spec <- suppressMessages(model_spec(largest, fit$table, fit$recipe))$spec
  check_draws_size(spec, fit$sampling)
  trials <- try_each_k(k, arguments, try_mixture)
  scores <- unname(do.call(rbind, lapply(trials, `[[`, "score")))
  log_odds <- scores[, 1] + log(pmax(scores[, 3], .Machine$double.xmin))
  columns <- list(
    log_evidence = scores[, 1],
    se_log_evidence = scores[, 2],
    distinct = scores[, 3],
    probability = if (anyNA(log_odds)) NA * log_odds else exp(log_odds - log_sum_exp(log_odds))
  )
  count <- tabulate(observation_index(fit), length(fit$table$frequency))
  comparison_table(k, trials, count, columns)
}

check_candidates <- function(k, most) {
  if (!is.numeric(k) || length(k) == 0) {
    refuse("{.arg k} must be one or more whole numbers.")
  }
  sort(unique(vapply(k, check_whole, 0L, max = most, arg = "k")))
}

with_room_for_labels <- function(k, labels) {
  if (max(k) < labels) {
    refuse("{.arg known} names {labels} classes, so {.arg k} must reach {labels}.")
  }
  if (min(k) < labels) {
    note("Left out {.arg k} below {labels}, since {.arg known} names that many classes.")
  }
  k[k >= labels]
}

# `trial` takes the arguments with one `k`, and returns at least a `fit` and its pointwise `elpd`.
try_each_k <- function(k, arguments, trial, ...) {
  # The largest take longest, so they go first. The seed is fixed: R's generator goes unused.
  rev(future.apply::future_lapply(
    rev(k),
    try_k,
    arguments = arguments,
    trial = trial,
    ...,
    future.seed = NULL,
    future.globals = FALSE,
    future.packages = "mazeru",
    future.scheduling = Inf
  ))
}

try_k <- function(k, arguments, trial, ...) {
  arguments$k <- k
  withCallingHandlers(
    trial(arguments, ...),
    # The table reports convergence, and the first fit has already said the rest.
    mazeru_warning = function(w) invokeRestart("muffleWarning"),
    mazeru_message = function(m) invokeRestart("muffleMessage")
  )
}

try_mixture <- function(arguments) {
  fit <- fit_model(arguments)
  list(
    fit = fit,
    elpd = loo_columns(fit)$elpd,
    score = c(unless_out_of_reach(log_evidence(fit)) %||% c(NA, NA), distinct_probability(fit))
  )
}

# `count` is how often each entry of `elpd` was observed, and `columns` are the model's own.
comparison_table <- function(k, trials, count, columns, class = NULL) {
  elpd <- lapply(trials, function(trial) trial$elpd[count > 0])
  totals <- vapply(elpd, total_with_error, numeric(2), count[count > 0])
  best <- elpd[[which.max(totals[1, ])]]
  differences <- vapply(elpd, function(x) total_with_error(x - best, count[count > 0]), numeric(2))
  fits <- lapply(trials, `[[`, "fit")
  table <- new_frame(c(
    list(
      k = k,
      elpd = unname(totals[1, ]),
      elpd_diff = unname(differences[1, ]),
      se_diff = unname(differences[2, ])
    ),
    columns,
    list(converged = lengths(lapply(fits, convergence_problems)) == 0, fit = fits)
  ))
  class(table) <- c(class, "mazeru_choose_k", class(table))
  table
}

#' @rdname choose_k
#' @export
print.mazeru_choose_k <- function(x, ...) {
  shown <- as.data.frame(x)[setdiff(names(x), "fit")]
  decimals <- c(
    elpd = 1,
    elpd_diff = 1,
    se_diff = 1,
    log_evidence = 2,
    se_log_evidence = 3,
    distinct = 3,
    probability = 3,
    perplexity = 2,
    coherence = 3,
    exclusivity = 2,
    stability = 2
  )
  for (name in intersect(names(decimals), names(shown))) {
    shown[[name]] <- sprintf("%.*f", decimals[[name]], shown[[name]])
  }
  print(shown, row.names = FALSE)
  if (nrow(x) > 0 && all(c("k", "elpd", "elpd_diff", "se_diff", "converged") %in% names(x))) {
    cat("\n")
    for (sentence in comparison_remarks(x)) {
      say(sentence)
    }
  }
  invisible(x)
}

comparison_remarks <- function(x) UseMethod("comparison_remarks")

#' @export
comparison_remarks.mazeru_choose_k <- function(x) { # nolint: object_length_linter.
  best <- which.max(x$probability)
  if (length(best) == 0 && length(x$probability) > 0) {
    reason <- "no larger k predicts clearly better"
    return(c(
      "These random effects cannot be integrated out, so there is no evidence, and LOO decides.",
      unconverged_remark(x),
      recommendation(x, which(predicts_as_well(x))[1], reason)
    ))
  }
  c(
    "The evidence depends on the prior, far more than the estimates do: see prior_summary().",
    unconverged_remark(x),
    if (length(best) == 1 && !predicts_as_well(x)[best]) {
      sprintf("LOO disagrees: k = %d predicts clearly better.", x$k[which.max(x$elpd)])
    },
    if (length(best) == 1) recommendation(x, best, likeliest_reason(x, best))
  )
}

predicts_as_well <- function(x) x$elpd_diff >= max(x$elpd_diff) - pmax(2 * x$se_diff, 4)

unconverged_remark <- function(x) {
  if (!all(x$converged)) {
    paste0("Not converged, so read with care: k = ", toString(x$k[!x$converged]), ".")
  }
}

likeliest_reason <- function(x, best) {
  rivals <- setdiff(which(x$probability > 0.2), best)
  chance <- 100 * x$probability[best]
  paste0(
    sprintf("it is the likeliest number of distinct components (%.0f%%)", chance),
    if (length(rivals) > 0) {
      paste0(", though k = ", paste(x$k[rivals], collapse = " or "), " is plausible too")
    }
  )
}

recommendation <- function(x, best, reason) {
  paste0(
    sprintf("Use k = %d: %s.", x$k[best], reason),
    if (x$k[best] == max(x$k)) " But it is the largest k that was tried, so try larger ones."
  )
}

#' @rdname choose_k
#' @export
plot.mazeru_choose_k <- function(x, ...) {
  titles <- c(phrase("LOO: elpd_diff and se_diff"), phrase("Probability of k distinct components"))
  measures <- stats::setNames(list(x$elpd_diff, x$probability), titles)
  plot_comparison(x, Filter(Negate(anyNA), measures))
}

# A panel for each of `measures`, of which the first has the error `se_diff`.
plot_comparison <- function(x, measures) {
  table <- data.frame(
    k = x$k,
    value = unlist(measures, use.names = FALSE),
    se = c(x$se_diff, rep(0 * x$k, length(measures) - 1)),
    measure = in_order(rep(names(measures), each = nrow(x)))
  )
  ggplot2::ggplot(
    table,
    ggplot2::aes(.data$k, .data$value, ymin = .data$value - .data$se, ymax = .data$value + .data$se)
  ) +
    ggplot2::geom_line(colour = "grey70") +
    ggplot2::geom_pointrange(size = 0.3) +
    ggplot2::scale_x_continuous(breaks = x$k) +
    ggplot2::facet_wrap(ggplot2::vars(.data$measure), scales = "free_y") +
    ggplot2::labs(x = "k", y = NULL) +
    plot_theme()
}
