#' Compare numbers of topics
#'
#' For a topic model, [choose_k()] has no evidence. It makes one fit for each `k`, and never
#' lengthens it. `elpd` and `perplexity` come from leaving out one token at a time with `theta` and
#' `phi` integrated out, for an even sample of up to 10,000 tokens. `coherence`, `exclusivity` and
#' `stability` are the means of [topic_quality()]. `converged` is `NA` for a fit that has settled.
#'
#' Spare topics hardly harm predictions, so it recommends the smallest `k` that predicts as well as
#' the best. On real text, predictions improve long after the topics have stopped being useful:
#' there, choose by coherence, by stability and by reading the topics.
#' @name choose_k_topics
NULL

#' @export
compare_k.mazeru_lda <- function(fit, k, arguments) {
  k <- check_candidates(k, limits$topics)
  arguments <- replace(refit_arguments(topic_fit(fit)), "seed", arguments$seed)
  if (length(unique(arguments$alpha)) > 1) {
    refuse("{.arg alpha} differs between topics, so it suits only one {.arg k}.")
  }
  if (min(k) < length(arguments$keywords)) {
    refuse("{.arg keywords} names {length(arguments$keywords)} topics, so no {.arg k} can be less.")
  }
  arguments$alpha <- unique(arguments$alpha)
  arguments$relabel <- "auto"
  trials <- try_each_k(k, arguments, try_topics)
  columns <- as.list(as.data.frame(do.call(rbind, lapply(trials, `[[`, "scores"))))
  scored <- length(trials[[1]]$elpd)
  table <- comparison_table(k, trials, rep(1, scored), columns, "mazeru_topic_k")
  table$converged <- vapply(table$fit, has_converged, TRUE)
  totals <- c("elpd", "elpd_diff", "se_diff")
  table[totals] <- lapply(table[totals], `*`, stats::nobs(fit) / scored)
  table
}

try_topics <- function(arguments) {
  fit <- fit_topics(arguments, extend = FALSE)
  elpd <- fit$left_out$log_chances
  quality <- colMeans(topic_quality(fit)[c("coherence", "exclusivity", "stability")])
  list(fit = fit, elpd = elpd, scores = c(perplexity = exp(-mean(elpd)), quality))
}

#' @export
comparison_remarks.mazeru_topic_k <- function(x) { # nolint: object_length_linter.
  best <- which.max(predicts_as_well(x))
  coherent <- which.max(x$coherence)
  c(
    if (FALSE %in% x$converged) {
      paste0(
        "The runs are short. Before reading intervals, refit k = ",
        toString(x$k[x$converged %in% FALSE]),
        " with update()."
      )
    },
    if (length(best) == 1) {
      recommendation(x, best, "it is the smallest that predicts as well as any")
    },
    if (isTRUE(coherent != best)) sprintf("The topics are most coherent at k = %d.", x$k[coherent])
  )
}

#' @export
plot.mazeru_topic_k <- function(x, ...) {
  measures <- list(x$elpd_diff, x$coherence, x$exclusivity, x$stability)
  names(measures) <- c(
    phrase("LOO: elpd_diff and se_diff"),
    phrase("Coherence (NPMI)"),
    phrase("Exclusivity"),
    phrase("Stability")
  )
  plot_comparison(x, Filter(function(values) !anyNA(values), measures))
}
