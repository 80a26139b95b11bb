#' Fit latent Dirichlet allocation
#'
#' Each customer `d` has topic shares `theta[d, ] ~ Dirichlet(alpha)`, and each topic `k` has item
#' probabilities `phi[k, ] ~ Dirichlet(beta)`. A purchase draws a topic from `theta`, and then an
#' item from that topic. Customers and items can just as well be documents and words.
#'
#' `d` and `v` in `theta[d,k]` and `phi[k,v]` are positions among the sorted ids, the factor levels
#' or `items`. Topics are numbered by falling size. `lp__` is the log probability of the items and
#' their topics with `theta` and `phi` integrated out; it needs no alignment, so it keeps their
#' diagnostics honest.
#'
#' @section Default effort: A chain gets 10 million topic updates, but from 1,000 to 10,000 sweeps.
#'   It keeps 1,000 draws (500 above 100,000 purchases), or as many as fit in 200 MB for all chains,
#'   and at least 6. Up to 100,000 purchases, it starts from the best of four short runs; and a fit
#'   that kept at least 400 draws but has not converged is repeated with as many more sweeps as its
#'   ESS calls for, up to 250 million updates a chain.
#'
#' @section When chains disagree: On a large corpus, chains settle on different topics. A topic is
#'   *shared* if every chain's version has at least 75% of its item probability in common with that
#'   of the best chain, the one with the highest `lp__`. If any topic is not shared, the fit says
#'   so, and `summary()`, `tidy()`, `predict()` and the plots describe the best chain alone: unlike
#'   topics are never averaged. R-hat, ESS and the draws still cover all chains.
#'
#' @section Variational Bayes: `method = "vb"` climbs the evidence lower bound (ELBO) from `chains`
#'   starts, each begun with 100 Gibbs sweeps, until it rises by less than a millionth of itself.
#'   The draws come from the best start's mean-field approximation, whose intervals are too narrow.
#'   They have no `lp__`, R-hat or ESS. The trace is `fit$elbo`, and `plot(fit, "elbo")`.
#'
#' @inheritParams fit_mixture
#' @param formula A formula `item ~ customer`, whose columns may be numbers, text or factors; or a
#'   matrix of counts with a row per customer (base, Matrix, tm or slam).
#' @param data A data frame with a row per purchase, or per count in `weights`.
#' @param k A whole number: how many topics.
#' @param items A vector of all item ids, with those that nobody bought; or `NULL` for those in the
#'   data.
#' @param alpha A positive number, or one per topic; `NULL` means 0.5.
#' @param beta A positive number, or one per item, matched by name if it has names; `NULL` means
#'   0.1.
#' @param method A string: `"gibbs"` for collapsed Gibbs sampling, or `"vb"` for variational Bayes.
#' @param iter_warmup,iter_sampling Whole numbers of draws per chain, each of `steps_per_draw`
#'   sweeps; or `NULL` for the default effort.
#' @param steps_per_draw A whole number of sweeps per draw, or `NULL`.
#' @return A fit of class `mazeru_lda`. See [predict.mazeru_lda()], [tidy.mazeru_lda()] and
#'   [plot.mazeru_lda()]; the summaries and draws are those of any fit.
#' @examples
#' fit <- fit_lda(item ~ customer, baskets, k = 4)
#' fit
#' head(tidy(fit, matrix = "gamma"))
#' @export
fit_lda <- function(
  formula,
  data = NULL,
  k,
  items = NULL,
  alpha = NULL,
  beta = NULL,
  method = "gibbs",
  ...,
  weights = NULL,
  subset = NULL,
  na.action = stats::na.exclude, # nolint: object_name_linter.
  chains = 4,
  iter_warmup = NULL,
  iter_sampling = NULL,
  steps_per_draw = NULL,
  seed = NULL,
  cores = NULL,
  parallel_chains = NULL
) {
  check_no_dots(...)
  if (missing(k)) {
    refuse("{.arg k} is missing: say how many topics, as in {.code k = 6}.")
  }
  check_sweeps(method, iter_warmup, steps_per_draw)
  arguments <- purchase_arguments(environment())
  arguments$na_action <- na_action_name(na.action)
  fit_topics(c(arguments, mget(c("k", "alpha", "beta", "method", sampling_arguments))))
}

# The draws of an approximation are independent, so they need neither a warm-up nor thinning.
check_sweeps <- function(method, iter_warmup, steps_per_draw) {
  if (identical(method, "vb") && (!is.null(iter_warmup) || !isTRUE((steps_per_draw %||% 1) == 1))) {
    refuse("{.code method = \"vb\"} takes no {.arg iter_warmup} or {.arg steps_per_draw}.")
  }
}
