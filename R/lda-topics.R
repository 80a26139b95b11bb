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

# The topics as a column of a table: their numbers, or with keywords a factor of their names.
topic_ids <- function(fit) {
  numbers <- seq_len(fit$arguments$k)
  if (is.null(fit$arguments$keywords)) numbers else in_order(with_keyword_names(fit, numbers))
}

# Such as "Topic 3", or the name that its keywords have.
topic_titles <- function(fit, prefix = "Topic", numbers = seq_len(fit$arguments$k)) {
  with_keyword_names(fit, paste(prefix, numbers))
}

with_keyword_names <- function(fit, labels) {
  names <- names(fit$arguments$keywords)
  replace(as.character(labels), seq_along(names), names)
}

# The places of the `count` largest values, largest first.
largest <- function(x, count) {
  candidates <- which(x >= -sort(-x, partial = count)[count])
  candidates[order(-x[candidates])][seq_len(count)]
}
