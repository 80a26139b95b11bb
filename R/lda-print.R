#' @rdname summary.mazeru_fit
#' @param top A whole number: how many items to list for each topic.
#' @export
print.mazeru_lda <- function(x, top = 6, max_rows = 50, ...) {
  check_no_dots(...)
  k <- check_fit(x)$arguments$k
  say(
    "Latent Dirichlet allocation with ",
    counted(k, "topic"),
    ", fitted to ",
    counted(stats::nobs(x), "purchase"),
    " of ",
    counted(length(x$items), "item"),
    " by ",
    counted(length(x$customers), "customer")
  )
  writeLines(c(
    sprintf(
      "  %s ~ sum over k of theta[%s, k] * phi[k, ]",
      x$names[["item"]],
      x$names[["customer"]]
    ),
    paste0("  ", x$priors$variable, " ~ ", x$priors$prior),
    "",
    "Top items, with each topic's average share:"
  ))
  means <- topic_means(x)
  topics <- seq_len(min(k, check_whole(max_rows)))
  count <- min(check_whole(top), length(x$items))
  items <- vapply(
    topics,
    function(topic) toString(id_text(x$items[largest(means$phi[topic, ], count)])),
    ""
  )
  writeLines(sprintf(
    "  topic %s%s %3.0f%%  %s",
    format(topics),
    ifelse(topics %in% unshared_topics(x), "*", " "),
    100 * colMeans(means$theta)[topics],
    items
  ))
  if (k > length(topics)) {
    say("... and ", k - length(topics), " more topics: see tidy().")
  }
  cat("\n")
  if (x$approximate) {
    print_approximation(x)
  } else {
    print_gibbs(x)
  }
  if (x$sampling$budgeted) {
    say(
      "The number of draws is what fits the memory budget of ",
      lda_defaults$numbers * 8e-6,
      " MB: see ?fit_lda."
    )
  }
  invisible(x)
}

print_gibbs <- function(fit) {
  print_sampling(fit, "sweep")
  say("That is a budget of ", counted(sweep_count(fit$sampling), "sweep"), " a chain.")
  print_convergence(fit)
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

#' @export
convergence_advice.mazeru_lda <- function(fit) {
  if (fit$approximate) {
    return("Try another seed, or method = \"gibbs\".")
  }
  unshared <- unshared_topics(fit)
  if (length(unshared) == 0) {
    return(
      "All chains found the same topics. For more precision, raise steps_per_draw or iter_sampling."
    )
  }
  shared <- setdiff(seq_len(fit$arguments$k), unshared)
  paste0(
    "All chains share ",
    if (length(shared) == 0) {
      "no topic"
    } else {
      paste0("topic", if (length(shared) > 1) "s", " ", toString(shared))
    },
    "; the others are marked * in the printed fit. Summaries describe chain ",
    fit$reported_chains,
    " alone, which has the highest lp__. A smaller k or a larger steps_per_draw may bring the
     chains together."
  )
}

#' @export
convergence_problems.mazeru_lda <- function(fit) {
  if (isTRUE(fit$approximate)) {
    return(if (!fit$vb$converged) "the ELBO was still rising at the last iteration")
  }
  if (length(unshared_topics(fit)) > 0) {
    return("the chains settled on different topics")
  }
  mixing_problems(worst_diagnostics(fit), fit$sampling$chains)
}
