#' The words that describe each topic
#'
#' @param fit,x A fit from [fit_lda()].
#' @param n A whole number: how many words for each topic.
#' @param by A string. `"probability"` ranks a topic's words by `phi`. The others favour words that
#'   set it apart. `"frex"` is the harmonic mean of a word's rank by probability and its rank by
#'   exclusivity, which is its probability over the sum of those in all topics (Bischof and Airoldi
#'   2012). `"relevance"` is `log(phi) - 0.4 * log(p)`, where `p` is the word's overall probability
#'   (Sievert and Shirley 2014, with their weight of 0.6).
#' @param ... Must be empty.
#' @return `top_terms()` returns a data frame of `topic`, `rank`, `term` and `probability`.
#'   `terms()` returns a character matrix with a column per topic, as topicmodels does.
#'   `as_ldavis()` returns a list of the arguments of `LDAvis::createJSON()`, for [do.call()].
#' @seealso [topic_quality()]
#' @examples
#' fit <- fit_lda(item ~ customer, baskets, k = 4, method = "vb")
#' top_terms(fit, 3)
#' terms(fit, 5, by = "frex")
#' str(as_ldavis(fit))
#' @export
top_terms <- function(fit, n = 10, by = "probability") {
  means <- topic_means(check_fit(fit, "mazeru_lda"))
  items <- top_items(means, check_whole(n), check_choice(by, names(term_scores)))
  new_frame(list(
    topic = topic_ids(fit)[c(col(items))],
    rank = c(row(items)),
    term = fit$items[c(items)],
    probability = means$phi[cbind(c(col(items)), c(items))]
  ))
}

#' @rdname top_terms
#' @importFrom stats terms
#' @export
terms.mazeru_lda <- function(x, n = 10, by = "probability", ...) {
  check_no_dots(...)
  words <- id_text(top_terms(x, n, by)$term)
  matrix(words, ncol = x$arguments$k, dimnames = list(NULL, topic_titles(x)))
}

#' @rdname top_terms
#' @export
as_ldavis <- function(fit) {
  means <- topic_means(check_fit(fit, "mazeru_lda"))
  table <- fit$table
  lengths <- totals_by(table$customer, table$frequency, length(fit$customers))
  list(
    phi = `dimnames<-`(means$phi, list(NULL, id_text(fit$items))),
    theta = `dimnames<-`(means$theta, list(id_text(fit$customers), NULL)),
    doc.length = as.integer(lengths),
    vocab = id_text(fit$items),
    term.frequency = as.integer(totals_by(table$item, table$frequency, length(fit$items)))
  )
}

# Each takes the means, and returns a function that scores one topic's probabilities.
term_scores <- list(
  probability = function(means) identity,
  frex = function(means) {
    totals <- colSums(means$phi)
    function(phi) 1 / (1 / rank(phi) + 1 / rank(phi / totals))
  },
  relevance = function(means) {
    overall <- drop(colMeans(means$theta) %*% means$phi)
    function(phi) log(phi) - 0.4 * log(overall)
  }
)

# The places of the best items: a matrix of ranks by `topics`.
top_items <- function(means, n, by = "probability", topics = seq_len(nrow(means$phi))) {
  n <- min(n, ncol(means$phi))
  score <- term_scores[[by]](means)
  matrix(vapply(topics, function(topic) largest(score(means$phi[topic, ]), n), integer(n)), n)
}

# A string for each of `topics`.
top_words <- function(fit, n, topics = seq_len(fit$arguments$k)) {
  items <- top_items(topic_means(fit), n, topics = topics)
  apply(items, 2, function(places) toString(id_text(fit$items[places])))
}
