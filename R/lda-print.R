#' @rdname summary.mazeru_fit
#' @param top A whole number: how many words to list for each topic.
#' @export
print.mazeru_lda <- function(x, top = 6, max_rows = 50, ...) {
  check_no_dots(...)
  fit <- topic_fit(x)
  print_topic_model(fit)
  cat("\n")
  print_topics(fit, check_whole(top), check_whole(max_rows))
  cat("\n")
  if (fit$approximate) print_approximation(fit) else print_gibbs(fit)
  if (lacks_topics(fit)) {
    say(no_topics_remark(fit))
  }
  invisible(x)
}

print_topic_model <- function(fit) {
  nouns <- nouns_of(fit)
  say(
    "Latent Dirichlet allocation with ",
    counted(fit$arguments$k, "topic"),
    ", fitted to ",
    counted(stats::nobs(fit), nouns[["purchase"]]),
    " of ",
    counted(length(fit$items), nouns[["item"]]),
    if (nouns[["customer"]] == "customer") " by " else " in ",
    counted(length(fit$customers), nouns[["customer"]])
  )
  learnt <- function(name) {
    means <- fit$summary$mean[match_names(name, fit$summary$variable)[[1]]]
    if (length(means) == 0) {
      return("")
    }
    paste0(", with ", name, " learnt: ", paste(unique(signif(range(means), 2)), collapse = " to "))
  }
  alpha <- if (is.null(fit$prevalence)) {
    learnt("alpha")
  } else {
    paste(", with log(alpha) ~", deparse1(fit$prevalence$rhs))
  }
  names <- fit$names
  writeLines(c(
    sprintf("  %s ~ sum over k of theta[%s, k] * phi[k, ]", names[["item"]], names[["customer"]]),
    paste0("  ", fit$priors$variable[1:2], " ~ ", fit$priors$prior[1:2], c(alpha, learnt("beta")))
  ))
}

print_topics <- function(fit, top, max_rows) {
  nouns <- nouns_of(fit)
  k <- fit$arguments$k
  topics <- seq_len(min(k, max_rows))
  marks <- ifelse(is_unstable(fit), "*", " ")[topics]
  writeLines(c(
    sprintf("Top %ss, with each topic's average share:", nouns[["item"]]),
    sprintf(
      "  %s%s %3.0f%%  %s",
      format(topic_titles(fit, "topic", format(seq_len(k)))[topics]),
      marks,
      100 * colMeans(topic_means(fit)$theta)[topics],
      top_words(fit, top, topics)
    )
  ))
  if (k > length(topics)) {
    say("... and ", k - length(topics), " more topics: see top_terms().")
  }
  if (any(marks == "*")) {
    say("* Other chains found a different version: see stability in topic_quality().")
  }
  for (topic in which(is_background(fit) & !lacks_topics(fit))) {
    say(
      topic_titles(fit)[topic],
      " is background: it runs through nearly every ",
      nouns[["customer"]],
      ", and is the largest in most. For the topic that sets each apart, see ",
      "predict(type = \"topic\")."
    )
  }
}

print_gibbs <- function(fit) {
  print_sampling(fit, "sweep")
  if (length(convergence_problems(fit)) > 0 || (is_judged(fit) && !lacks_topics(fit))) {
    print_convergence(fit)
  } else if (!is_judged(fit)) {
    say(
      "Settled: the topics had stopped improving. ",
      if (fit$regrouped) "All chains went on from the best of their searches. ",
      "Intervals are conditional on these topics, and R-hat is not judged."
    )
  }
}

print_approximation <- function(fit) {
  say(
    "Variational Bayes: this posterior is approximate, and its intervals are too narrow. R-hat
     and ESS do not apply. ",
    "The best of ",
    counted(length(fit$vb$starts), "start"),
    " reached an ELBO of ",
    sprintf("%.1f", max(fit$vb$starts)),
    " in ",
    counted(length(fit$elbo), "iteration"),
    "."
  )
  if (!fit$vb$converged) print_convergence(fit)
}
