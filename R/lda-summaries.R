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

#' Topics and customers as tidy data
#'
#' @param x A fit from [fit_lda()].
#' @param matrix A string: `"beta"` for each topic's item probabilities, which are `phi` in the
#'   draws; or `"gamma"` for each customer's topic shares, `theta`. The names are tidytext's.
#' @param conf.level A number between 0 and 1: the mass of the central interval.
#' @param ... Ignored.
#' @return A data frame of `topic`, `term` and `beta`, or of `document`, `topic` and `gamma`, with
#'   `conf.low` and `conf.high`. Ids are as they were given.
#' @examples
#' fit <- fit_lda(item ~ customer, baskets, k = 4, method = "vb")
#' head(tidy(fit, matrix = "beta"))
#' @export
tidy.mazeru_lda <- function(x, matrix = "beta", conf.level = 0.9, ...) { # nolint
  k <- check_fit(x)$arguments$k
  if (check_choice(matrix, c("beta", "gamma")) == "beta") {
    variables <- c(topic_places(x)$phi)
    table <- list(topic = rep_len(seq_len(k), length(variables)), term = rep(x$items, each = k))
  } else {
    variables <- c(topic_places(x)$theta)
    table <- list(
      document = rep(x$customers, k),
      topic = rep(seq_len(k), each = length(x$customers))
    )
  }
  table[[matrix]] <- x$means[variables]
  table[c("conf.low", "conf.high")] <- central_intervals(
    x,
    variables,
    check_probability(conf.level)
  )
  new_frame(table)
}

#' @rdname summary.mazeru_fit
#' @param top A whole number: how many items to list for each topic.
#' @export
print.mazeru_lda <- function(x, top = 6, max_rows = 50, ...) {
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

# The places of the `count` largest values, largest first.
largest <- function(x, count) {
  candidates <- which(x >= -sort(-x, partial = count)[count])
  candidates[order(-x[candidates])][seq_len(count)]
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
convergence_advice.mazeru_lda <- function(fit) { # nolint: object_name_linter.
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
