# Verbs that mean nothing for a topic model. R's defaults would return NULL, or fail obscurely.

refuse_for_topics <- function(verb) {
  refuse(c(
    "{.fn {verb}} does not apply to a topic model, whose response is an item and not a number.",
    i = "Use {.fn predict} for topic shares, {.fn tidy} for topics, or {.fn posterior_predict}."
  ))
}

#' @export
fitted.mazeru_lda <- function(object, ...) refuse_for_topics("fitted")

#' @export
residuals.mazeru_lda <- function(object, ...) refuse_for_topics("residuals")

#' @export
posterior_epred.mazeru_lda <- function(object, ...) refuse_for_topics("posterior_epred")

#' @export
posterior_linpred.mazeru_lda <- function(object, transform = FALSE, ...) {
  refuse_for_topics("posterior_linpred")
}

#' @export
logLik.mazeru_lda <- function(object, ...) {
  refuse(c(
    "A topic model has no highest likelihood to report.",
    i = "Compare topic models with {.fn lda_perplexity} or {.fn choose_k}."
  ))
}

#' @export
vcov.mazeru_lda <- function(object, ...) {
  refuse(c(
    "A topic model has too many variables for {.fn vcov}.",
    i = "Choose some with {.code cov(as.matrix(fit, variable = ))}."
  ))
}
