#' Compare numbers of topics
#'
#' For a topic model, [choose_k()] has no evidence. In its place, a second fit leaves out a random
#' fifth of the purchases, and `perplexity` scores them; lower is better.
#' @name choose_k_topics
NULL

#' @export
compare_k.mazeru_lda <- function(fit, k, arguments) {
  k <- check_candidates(k, limits$topics)
  if (length(unique(arguments$alpha)) > 1) {
    refuse("{.arg alpha} differs between topics, so it suits only one {.arg k}.")
  }
  arguments$alpha <- unique(arguments$alpha)
  trials <- try_each_k(k, arguments, try_topics)
  columns <- list(perplexity = vapply(trials, `[[`, 0, "perplexity"))
  comparison_table(k, trials, fit$table$frequency, columns, "mazeru_topic_k")
}

try_topics <- function(arguments) {
  fit <- fit_topics(arguments)
  list(fit = fit, elpd = loo_columns(fit)$elpd, perplexity = held_out_perplexity(fit))
}

#' @export
comparison_remarks.mazeru_topic_k <- function(x) {
  c(
    unconverged_remark(x),
    recommendation(x, which.min(x$perplexity), "it has the lowest held-out perplexity")
  )
}

#' @export
plot.mazeru_topic_k <- function(x, ...) {
  measures <- list("LOO: elpd_diff and se_diff" = x$elpd_diff, "Held-out perplexity" = x$perplexity)
  plot_comparison(x, measures)
}
