# Reads the topics and the shares out of a fit.

# The places among the variables of theta, as customers by topics, and of phi, as topics by items.
topic_places <- function(fit) {
  k <- fit$arguments$k
  thetas <- k * length(fit$customers)
  list(
    theta = matrix(seq_len(thetas), ncol = k),
    phi = matrix(thetas + seq_len(k * length(fit$items)), nrow = k)
  )
}

# The posterior means, laid out in the same way.
topic_means <- function(fit) {
  lapply(topic_places(fit), function(places) array(fit$means[c(places)], dim(places)))
}

# The draws of the chains that the summaries describe.
reported_draws <- function(fit) {
  iterations <- fit$sampling$iter_sampling
  rep((fit$reported_chains - 1L) * iterations, each = iterations) + seq_len(iterations)
}

unshared_topics <- function(fit) which(fit$overlap < lda_defaults$overlap)

# The places of the `count` largest values, largest first.
largest <- function(x, count) {
  candidates <- which(x >= -sort(-x, partial = count)[count])
  candidates[order(-x[candidates])][seq_len(count)]
}
