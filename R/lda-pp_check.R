#' Posterior predictive checks of a topic model
#'
#' The default, `"variety"`, compares how many different words each document has with how many its
#' replicates have. Real documents repeat their words more than topics explain, and this shows by
#' how much. The plots of [pp_check.mazeru_fit()] work too, on the words' numbers: `"bars"` suits a
#' few items.
#'
#' @inheritParams pp_check.mazeru_fit
#' @param object A fit from [fit_lda()].
#' @param type A string: `"variety"`, or the name of one of bayesplot's plots without `ppc_`.
#' @param ... Passed to [pp_check.mazeru_fit()]; `"variety"` takes only `draw_ids`.
#' @return A ggplot.
#' @examples
#' \donttest{
#' bayesplot::pp_check(fit_lda(item ~ customer, baskets, k = 4))
#' }
#' @exportS3Method bayesplot::pp_check
pp_check.mazeru_lda <- function(object, type = NULL, ndraws = NULL, ...) { # nolint
  # An argument that only the general plots take asks for their default.
  type <- type %||% if (all(...names() == "draw_ids")) "variety" else "dens_overlay"
  if (identical(type, "variety")) {
    plot_variety(check_fit(object), ndraws, ...)
  } else {
    pp_check.mazeru_fit(object, type, ndraws, ...)
  }
}

plot_variety <- function(fit, ndraws, ..., draw_ids = NULL) {
  check_no_dots(...)
  table <- fit$table
  pairs <- observation_index(fit)
  if (is.null(draw_ids)) {
    ndraws <- ndraws %||% min(draw_count(fit), 30, max(2, 1e7 %/% length(pairs)))
  }
  customer <- table$customer[pairs]
  variety <- function(items) {
    first <- !duplicated(customer + as.double(table$customers) * items)
    tabulate(customer[first], table$customers)[unique(customer)]
  }
  items <- pair_draws(fit, table, pairs, choose_draws(fit, ndraws, draw_ids), random_seed())
  replicates <- do.call(rbind, apply(items, 1, variety, simplify = FALSE))
  nouns <- plotted_nouns(fit)
  bayesplot::ppc_ecdf_overlay(variety(table$item[pairs]), replicates, discrete = TRUE) +
    ggplot2::labs(
      x = phrase("Different %ss per %s", nouns[["item"]], nouns[["customer"]]),
      y = phrase("Share of %ss with at most so many", nouns[["customer"]])
    )
}
