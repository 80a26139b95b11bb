#' Fit latent Dirichlet allocation
#'
#' Each document `d` has topic shares `theta[d, ] ~ Dirichlet(alpha)`, and each topic `k` has word
#' probabilities `phi[k, ] ~ Dirichlet(beta)`. A token draws a topic from `theta`, and then a word
#' from that topic. Documents, words and tokens can just as well be customers, items and purchases,
#' and the output calls them so if the columns' names do.
#'
#' `d` and `v` in `theta[d,k]` and `phi[k,v]` are positions among the sorted ids, the factor levels
#' or `items`. Topics are numbered by falling size, after any with `keywords`. `lp__` is the log
#' probability of the words and their topics with `theta` and `phi` integrated out. A fit keeps
#' counts, and makes the draws of `theta` and `phi` from them, always the same, when they are asked
#' for. [coef()], `tidy()` and `predict()` give their exact means given those counts.
#'
#' @section Priors: What is learnt is sampled with the topics, under `alpha[k] ~ lognormal(-1, 1.5)`
#'   and `beta ~ lognormal(-2, 1.5)`.
#'
#'   With `prevalence`, `alpha[d,k] = exp(x[d, ] %*% b[, k])`, and the variables are
#'   `b_prevalence_Intercept[k]`, `b_prevalence_year[k]` and so on. The columns of `x` are made
#'   orthogonal, with a standard deviation of 1, and each then has `student_t(3, 0, 1)`. A
#'   coefficient that is large in every topic makes documents more even mixtures, and no topic more
#'   common: read effects from `predict(type = "prevalence")`.
#'
#'   A keyword's prior in its topic is raised by a tenth of its count in the data, or by enough that
#'   the topic's keywords together are worth 2% of an average topic.
#'
#' @section When chains disagree: Chains search on their own, with moves that merge two topics and
#'   split a third. On real text they still end on partly different topics. The best two then run
#'   until they settle, and all go on from the one with the higher `lp__`, so that draws, summaries
#'   and predictions describe one set of topics. Intervals are conditional on that set. How far the
#'   other found each topic too is its `stability` in [topic_quality()].
#'
#' @section Default effort: A corpus is *small* up to 100,000 tokens and 8,000 variables. It gets
#'   1,000 draws a chain, or 500 above 2,000 variables. If the chains agree, the run is lengthened
#'   until every R-hat and ESS passes, up to 100 million updates a chain, and it has *converged*.
#'
#'   A larger corpus is warmed up until `lp__` has all but stopped rising, and then gets 100 draws a
#'   chain. Such a fit, like any whose chains disagreed, has *settled*. That promises less: its
#'   R-hat is not judged, and `glance()` gives `NA` for `converged`.
#'
#' @section Variational Bayes: `method = "vb"` climbs the evidence lower bound (ELBO) from `chains`
#'   starts, each begun with 100 Gibbs sweeps, until it rises by less than a millionth of itself.
#'   A learnt `alpha` or `beta` is held where those sweeps left it. The draws come from the best
#'   start's mean-field approximation, whose intervals are too narrow. They have no `lp__`, R-hat or
#'   ESS. The trace is `fit$elbo`, and `plot(fit, "elbo")`.
#'
#' @inheritParams fit_mixture
#' @param formula A formula `word ~ document`, whose columns may be numbers, text or factors; or a
#'   matrix of counts with a row per document (base, Matrix, quanteda, tm or slam).
#' @param data A data frame with a row per token, or per count in `weights`. With a matrix, a data
#'   frame of the covariates in `prevalence` with a row per document: in the matrix's order, unless
#'   its row names or a column hold the documents' names. `fit_lda(dtm, 3)` means `k = 3`.
#' @param k A whole number: how many topics.
#' @param items A vector of all word ids, with those that never occur; or `NULL` for those in the
#'   data.
#' @param alpha A positive number, or one per topic; or `NULL` to learn one per topic.
#' @param beta A positive number, or one per word, matched by name if it has names; or `NULL` to
#'   learn one for all.
#' @param method A string: `"gibbs"` for collapsed Gibbs sampling, or `"vb"` for variational Bayes.
#' @param keywords A named list of vectors of words, or `NULL`. The first topics are drawn towards
#'   them, and take their names.
#' @param prevalence A one-sided formula of covariates that are constant within a document, or
#'   `NULL`. A quanteda dfm brings its own, as docvars.
#' @param relabel A string: `"auto"` to match the topics of all draws, or `"none"` to leave each
#'   chain to itself, with its own numbering.
#' @param iter_warmup,iter_sampling Whole numbers of draws per chain, each of `steps_per_draw`
#'   sweeps; or `NULL` for the default effort.
#' @param steps_per_draw A whole number of sweeps per draw, or `NULL`.
#' @return A fit of class `mazeru_lda`. See [top_terms()], [topic_quality()],
#'   [predict.mazeru_lda()], [tidy.mazeru_lda()] and [plot.mazeru_lda()]; the summaries and draws
#'   are those of any fit.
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
  keywords = NULL,
  prevalence = NULL,
  relabel = "auto",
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
    if (!is.numeric(data) || length(data) != 1) {
      refuse("{.arg k} is missing: say how many topics, as in {.code k = 6}.")
    }
    k <- data
    data <- NULL
  }
  check_sweeps(method, iter_warmup, steps_per_draw)
  check_formula_argument("prevalence", environment())
  arguments <- purchase_arguments(environment())
  arguments$na_action <- na_action_name(na.action)
  model <- c("k", "alpha", "beta", "method", "keywords", "prevalence", "relabel")
  fit <- fit_topics(c(arguments, mget(c(model, sampling_arguments))))
  note_unused_counts(data, fit)
  fit
}

# The draws of an approximation are independent, so they need neither a warm-up nor thinning.
check_sweeps <- function(method, iter_warmup, steps_per_draw) {
  if (identical(method, "vb") && (!is.null(iter_warmup) || !isTRUE((steps_per_draw %||% 1) == 1))) {
    refuse("{.code method = \"vb\"} takes no {.arg iter_warmup} or {.arg steps_per_draw}.")
  }
}
