# Format 1 stored every draw of `theta` and `phi`, with their summary. They stay, and take the place
# of an `archive`. Its default priors were fixed, and a refit keeps them.
#' @export
from_format_1.mazeru_lda <- function(fit) {
  fit$arguments$alpha <- fit$arguments$alpha %||% fit$table$alpha[1]
  fit$arguments$beta <- fit$arguments$beta %||% fit$table$beta[1]
  fit$arguments$relabel <- "auto"
  k <- fit$arguments$k
  fit$model <- c(list(topics = k, items = length(fit$items)), fit$table[c("alpha", "beta")])
  compared <- !fit$approximate && fit$sampling$chains > 1
  fit$stability <- if (compared) fit$overlap else rep(NA_real_, k)
  fit[c("prevalence", "regrouped", "format")] <- list(NULL, FALSE, 2L)
  fit
}

# Where the chains of format 1 disagreed, its summaries describe one, and its draws all.
pools_unlike_topics <- function(fit) {
  is.null(fit$archive) && length(fit$reported_chains) < fit$sampling$chains
}
