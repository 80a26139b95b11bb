#' Compare numbers of components
#'
#' Refits a model for each `k`, with the same data, priors and settings, and compares the fits in
#' two ways. Cross-validation asks which predicts best, and hardly minds a spare component. The
#' evidence asks which most probably made the data, and depends on the prior.
#'
#' The refits run under your [future::plan()], and the results do not depend on it.
#'
#' LDA has no evidence. In its place, a second fit leaves out a random fifth of the purchases, and
#' `perplexity` scores them; lower is better.
#'
#' @param object A fit.
#' @param k A vector of whole numbers.
#' @param x The result of `choose_k()`.
#' @param ... Ignored.
#' @return A data frame with a row per `k`: `elpd` from [loo()]; `elpd_diff` and `se_diff`, against
#'   the best; `log_evidence` and `se_log_evidence`; the `probability` of that `k` if all were
#'   equally likely beforehand; whether the fit `converged`; and the `fit` itself. For LDA,
#'   `perplexity` stands for the three columns of evidence.
#' @examples
#' comparison <- choose_k(fit_zip(n_buy ~ 1, sweets), k = 1:3)
#' comparison
#' plot(comparison)
#' @export
choose_k <- function(object, k = 1:5) {
  lda <- inherits(check_fit(object), "mazeru_lda")
  if (!is.numeric(k) || length(k) == 0) {
    refuse("{.arg k} must be one or more whole numbers.")
  }
  k <- sort(unique(vapply(
    k,
    check_whole,
    0L,
    max = if (lda) limits$topics else limits$components,
    arg = "k"
  )))
  arguments <- refit_arguments(object)
  arguments$seed <- object$sampling$seed
  if (lda) {
    if (length(unique(arguments$alpha)) > 1) {
      refuse("{.arg alpha} differs between topics, so it suits only one {.arg k}.")
    }
    arguments$alpha <- unique(arguments$alpha)
  } else {
    if (arguments$prior_only) {
      refuse("A fit with {.code prior_only = TRUE} has no data to choose {.arg k} by.")
    }
    arguments$relabel <- "auto"
    largest <- replace(arguments, "k", max(k))
    check_model_size(largest, object$table, object$sampling)
    check_identifiable(largest, object$table)
  }
  count <- tabulate(observation_index(object), length(object$table$frequency))
  # The largest take longest, so they go first. The seed is fixed: R's generator goes unused.
  trials <- rev(future.apply::future_lapply(
    rev(k),
    try_k,
    arguments = arguments,
    lda = lda,
    future.seed = NULL,
    future.globals = FALSE,
    future.packages = "mazeru",
    future.scheduling = Inf
  ))
  comparison_table(k, trials, count)
}

try_k <- function(k, arguments, lda) {
  arguments$k <- k
  withCallingHandlers(
    {
      fit <- if (lda) fit_topics(arguments) else fit_model(arguments)
      list(
        fit = fit,
        elpd = loo_columns(fit)$elpd,
        score = if (lda) held_out_perplexity(fit) else log_evidence(fit)
      )
    },
    # The table reports convergence, and the first fit has already said the rest.
    mazeru_warning = function(w) invokeRestart("muffleWarning"),
    mazeru_message = function(m) invokeRestart("muffleMessage")
  )
}

# `count` is how often each row of the table was observed.
comparison_table <- function(k, trials, count) {
  elpd <- lapply(trials, function(trial) trial$elpd[count > 0])
  totals <- vapply(elpd, total_with_error, numeric(2), count[count > 0])
  best <- elpd[[which.max(totals[1, ])]]
  differences <- vapply(elpd, function(x) total_with_error(x - best, count[count > 0]), numeric(2))
  scores <- unname(do.call(rbind, lapply(trials, `[[`, "score")))
  odds <- exp(scores[, 1] - max(scores[, 1]))
  fits <- lapply(trials, `[[`, "fit")
  table <- new_frame(c(
    list(
      k = k,
      elpd = unname(totals[1, ]),
      elpd_diff = unname(differences[1, ]),
      se_diff = unname(differences[2, ])
    ),
    if (ncol(scores) == 1) {
      list(perplexity = scores[, 1])
    } else {
      list(
        log_evidence = scores[, 1],
        se_log_evidence = scores[, 2],
        probability = odds / sum(odds)
      )
    },
    list(converged = lengths(lapply(fits, convergence_problems)) == 0, fit = fits)
  ))
  class(table) <- c("mazeru_choose_k", class(table))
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
    probability = 3,
    perplexity = 2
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

comparison_remarks <- function(x) {
  by_loo <- x$k[which.max(x$elpd)]
  close <- min(x$k[x$elpd_diff >= max(x$elpd_diff) - pmax(2 * x$se_diff, 4)])
  lda <- "perplexity" %in% names(x)
  favourite <- x$k[if (lda) which.min(x$perplexity) else which.max(x$log_evidence)]
  judge <- if (lda) "Held-out perplexity" else "The evidence"
  c(
    if (identical(favourite, by_loo)) {
      paste0(judge, " and LOO both favour k = ", favourite, ".")
    } else if (length(favourite) == 1) {
      sprintf(
        "%s and LOO disagree: the first favours k = %d, and LOO k = %d.",
        judge,
        favourite,
        by_loo
      )
    },
    if (close < by_loo) {
      paste0("For LOO, k = ", close, " is the smallest that is about as good as the best.")
    },
    if (!lda) {
      "The evidence depends on the prior, far more than the estimates do: see prior_summary()."
    },
    if (!all(x$converged)) {
      paste0("Not converged, so read with care: k = ", toString(x$k[!x$converged]), ".")
    }
  )
}

#' @rdname choose_k
#' @export
plot.mazeru_choose_k <- function(x, ...) {
  lda <- "perplexity" %in% names(x)
  table <- data.frame(
    k = x$k,
    value = c(x$elpd_diff, if (lda) x$perplexity else x$probability),
    se = c(x$se_diff, 0 * x$k),
    measure = in_order(rep(
      c(
        "LOO: elpd_diff and se_diff",
        if (lda) "Held-out perplexity" else "Probability from the evidence"
      ),
      each = nrow(x)
    ))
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
