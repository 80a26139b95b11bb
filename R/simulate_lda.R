#' Simulate shopping baskets from a topic model
#'
#' Runs the generative process of [fit_lda()]: for each purchase, one die picks a topic by the
#' customer's `theta`, and another picks an item by that topic's `phi`.
#'
#' @param customers,items,k Whole numbers of customers, items and topics.
#' @param alpha,beta Positive numbers, or one per topic and one per item: the Dirichlet priors.
#' @param sizes A whole number of purchases, or one per customer; or `NULL` for a rounded
#'   lognormal(2, 0.5), and at least 1.
#' @param seed A whole number for [set.seed()], or `NULL`.
#' @return A list: `data`, a data frame of `customer` and `item` with a row per purchase; `theta`, a
#'   customers by topics matrix; and `phi`, a topics by items matrix.
#' @examples
#' simulated <- simulate_lda(seed = 1)
#' head(simulated$data)
#' round(simulated$theta[1:3, ], 2)
#' @export
simulate_lda <- function(
  customers = 50,
  items = 120,
  k = 6,
  alpha = 0.8,
  beta = 0.2,
  sizes = NULL,
  seed = NULL
) {
  k <- check_whole(k, max = limits$topics)
  check_cells(
    as.double(k) * check_whole(customers) + as.double(k) * check_whole(items),
    "`theta` and `phi`",
    "Simulate fewer customers or items."
  )
  if (!is.null(seed)) {
    withr::local_seed(check_seed(seed))
  }
  theta <- dirichlet_rows(customers, concentrations(alpha, seq_len(k), "alpha", "topic"))
  phi <- dirichlet_rows(k, concentrations(unname(beta), seq_len(items), "beta", "item"))
  sizes <- sizes %||% pmax(1, round(stats::rlnorm(customers, 2, 0.5)))
  if (
    !is.numeric(sizes) ||
      !length(sizes) %in% c(1, customers) ||
      !isTRUE(all(sizes >= 0 & sizes == round(sizes)))
  ) {
    refuse("{.arg sizes} must be one whole number, or one per customer.")
  }
  sizes <- rep_len(sizes, customers)
  check_cells(5 * sum(sizes), "The purchases", "Simulate smaller baskets.")
  topic <- unlist(lapply(seq_len(customers), function(d) sample.int(k, sizes[d], TRUE, theta[d, ])))
  item <- integer(length(topic))
  for (rows in split(seq_along(topic), topic)) {
    item[rows] <- sample.int(items, length(rows), TRUE, phi[topic[rows[1]], ])
  }
  list(
    data = data.frame(customer = rep(seq_len(customers), sizes), item = item),
    theta = theta,
    phi = phi
  )
}

# On the log scale, since gamma draws underflow at small shapes.
dirichlet_rows <- function(rows, alpha) {
  shape <- rep(alpha, each = rows)
  logs <- matrix(
    log(stats::rgamma(length(shape), shape + 1)) - stats::rexp(length(shape)) / shape,
    rows
  )
  weights <- exp(logs - apply(logs, 1, max))
  weights / rowSums(weights)
}
