#' How good each topic is
#'
#' @param fit A fit from [fit_lda()].
#' @param n A whole number, at least 2: how many of a topic's likeliest words to judge it by.
#' @return A data frame with a row per `topic`:
#'
#' * `share`: its average share of a document.
#' * `coherence`: the mean normalised pointwise mutual information (NPMI) of pairs of its words, in
#'   the fitted documents. It is 1 if they only occur together, 0 if they are independent, and -1 if
#'   they never meet. Documents so long that they hold all the common words give about 0.
#' * `exclusivity`: its mean part of those words' probability in all topics, from 0 to 1.
#' * `stability`: the probability that it has in common with the matching topic of an independent
#'   chain: the runner-up, or if the chains agreed, all others on average; `NA` with one chain.
#'   Below 0.75, another seed may well give another topic, and the printed fit marks it. A topic
#'   that is all but empty is its prior, and so looks stable.
#' * `background`: whether, among more than two topics, it is the largest in over half the
#'   documents, and has at least a tenth of nine in ten of them.
#' @seealso [top_terms()], [choose_k_topics]
#' @examples
#' topic_quality(fit_lda(item ~ customer, baskets, k = 4, method = "vb"), n = 5)
#' @export
topic_quality <- function(fit, n = 10) {
  fit <- topic_fit(fit)
  means <- topic_means(fit)
  items <- top_items(means, check_whole(n, min = 2))
  own <- means$phi[cbind(c(col(items)), c(items))] / colSums(means$phi)[items]
  new_frame(list(
    topic = topic_ids(fit),
    share = colMeans(means$theta),
    coherence = coherence(fit$table, items),
    exclusivity = colMeans(matrix(own, nrow(items))),
    stability = fit$stability,
    background = is_background(fit)
  ))
}

# For each column of `items`, the mean NPMI of its pairs.
coherence <- function(table, items) {
  bought <- table$frequency > 0
  count <- length(unique(table$customer[bought]))
  wanted <- bought & table$item %in% items
  buyers <- split(table$customer[wanted], factor(table$item[wanted], unique(c(items))))
  apply(items, 2, function(places) {
    own <- buyers[as.character(places)]
    present <- matrix(0, table$customers, length(own))
    present[cbind(unlist(own), rep(seq_along(own), lengths(own)))] <- 1
    joint <- crossprod(present) / count
    npmi <- log(joint / tcrossprod(diag(joint))) / -log(joint)
    npmi[joint == 0] <- -1
    npmi[joint == 1] <- 0
    if (length(own) > 1) mean(npmi[upper.tri(npmi)]) else NA_real_
  })
}

is_unstable <- function(fit) (fit$stability < 0.75) %in% TRUE

is_background <- function(fit) {
  theta <- topic_means(fit)$theta
  theta <- theta[unique(fit$table$customer[fit$table$frequency > 0]), , drop = FALSE]
  leads <- tabulate(max.col(theta, "first"), ncol(theta)) / nrow(theta)
  ncol(theta) > 2 & leads > 0.5 & colMeans(theta >= 0.1) >= 0.9
}
