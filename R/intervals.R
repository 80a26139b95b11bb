#' Intervals, R-squared and probability integral transforms
#'
#' The summaries that rstantools names. Only one response is judged at a time.
#'
#' * `posterior_interval()` gives central intervals of the parameters.
#' * `predictive_interval()` gives those of new observations.
#' * `bayes_R2()` gives, for each draw, the variance of the means over that variance plus the
#'   variance of the residuals. The hidden class explains nothing here, so without covariates it is
#'   0; only in a growth mixture do customers keep their own class and effects.
#' * `loo_pit()` gives each observation's place in its predictive distribution, had it been left
#'   out. These are uniform if the model is right. Ties, as in counts, are broken at random.
#'
#' @inheritParams posterior_predict.mazeru_mixture
#' @param object A fit from [fit_mixture()] or its relatives; for `posterior_interval()`, any fit.
#' @param prob A number between 0 and 1: the mass of the central interval.
#' @param variable A character vector of names, with or without their indices, or `NULL` for all.
#' @param ... Must be empty, except that `predictive_interval()` passes it to
#'   [predict.mazeru_mixture()].
#' @return A matrix with a row per parameter, or per input row; for `bayes_R2()`, a vector with an
#'   entry per draw; for `loo_pit()`, a vector with an entry per observation.
#' @examples
#' fit <- fit_zip(n_buy ~ price, sweets[1:200, ], k = 2)
#' posterior_interval(fit, variable = "b_price")
#' predictive_interval(fit, newdata = data.frame(price = 1))
#' median(bayes_R2(fit))
#' hist(loo_pit(fit))
#' @export
posterior_interval.mazeru_fit <- function(object, prob = 0.9, ..., variable = NULL) {
  check_no_dots(...)
  check_probability(prob)
  if (!is.null(variable)) {
    return(posterior_interval(as.matrix(object, variable = variable), prob))
  }
  ends <- stats::confint(object, level = prob)
  `colnames<-`(ends, interval_names(prob))
}

interval_names <- function(prob) paste0(50 + c(-50, 50) * prob, "%")

#' @rdname posterior_interval.mazeru_fit
#' @export
predictive_interval.mazeru_mixture <- function( # nolint: object_length_linter.
  object,
  prob = 0.9,
  newdata = NULL,
  ...,
  resp = NULL
) {
  resp <- response_number(check_fit(object), resp)
  ends <- stats::predict(object, newdata, "prediction", ..., prob = prob, resp = resp)
  matrix(c(ends$lower, ends$upper), ncol = 2, dimnames = list(NULL, interval_names(prob)))
}

#' @rdname posterior_interval.mazeru_fit
#' @export
bayes_R2.mazeru_mixture <- function(object, ..., ndraws = NULL, draw_ids = NULL, resp = NULL) {
  check_no_dots(...)
  resp <- numeric_response(object, resp, "bayes_R2")
  table <- object$table
  rows <- which(table$frequency > 0 & !is.na(table$y[, resp]))
  share <- proportions(table$frequency[rows])
  y <- observed(object, replace(table, "index", list(rows)))[, resp]
  spread <- function(x) drop((x - drop(x %*% share))^2 %*% share)
  draw_ids <- chosen_draws(object, ndraws, draw_ids) %||% draws_for_tables(object, table)
  # As in `fitted()`, the customers of a growth mixture keep their own class and effects.
  classes <- if (has_own_effects(object)) "conditional" else "fresh"
  r2 <- lapply(in_lots(draw_ids, length(table$y)), function(draw_ids) {
    means <- pick_response(draws_of(object, table, "mean", draw_ids, classes, rows), object, resp)
    # The squares of a wild draw would overflow.
    size <- pmax(apply(abs(means), 1, max), max(abs(y), 1e-300))
    explained <- spread(means / size)
    explained / (explained + spread((means - rep(y, each = nrow(means))) / size))
  })
  unlist(r2, use.names = FALSE)
}

# The number of the response `resp`, which must have numbers for values.
numeric_response <- function(fit, resp, verb) {
  resp <- response_number(check_fit(fit), resp)
  if (!is.numeric(fit$recipe$answers[[resp]] %||% 0)) {
    refuse("{.fn {verb}} needs numbers, but {.field {colnames(fit$table$y)[resp]}} has categories.")
  }
  resp
}

# Splits `x` so that, at `size` numbers an element, each lot needs a few megabytes.
in_lots <- function(x, size) split(x, (seq_along(x) - 1) %/% max(2e6 %/% size, 1))

#' @rdname posterior_interval.mazeru_fit
#' @export
loo_pit.mazeru_mixture <- function(object, ..., resp = NULL) {
  check_no_dots(...)
  resp <- response_number(check_fit(object), resp)
  table <- object$table
  rows <- table$index[counted_rows(object)]
  units <- table$group %||% seq_along(table$frequency)
  values <- with_all_draws(loo_columns(object))
  warn_of_pareto_k(new_loo(object, values))
  draw_ids <- choose_draws(object)
  at_most <- below <- rep(NA_real_, length(units))
  for (lot in in_lots(unique(units[rows]), length(draw_ids) * length(table$y) / max(units))) {
    own <- which(units %in% lot)
    part <- table_rows(table, own)
    if (!is.null(part$group)) {
      part$group <- match(part$group, unique(part$group))
    }
    leaders <- match(units[own], units[own])
    log_lik <- log_lik_at(object, part, leaders, draw_ids)
    weights <- stats::weights(smoothed_weights(log_lik, values$r_eff[own[leaders]]), log = FALSE)
    part <- as_new_groups(object, part)
    average <- function(side) {
      p <- draws_of(object, part, side, draw_ids, rows = seq_along(own))
      colSums(weights * pick_response(p, object, resp))
    }
    at_most[own] <- average("at_most")
    below[own] <- average("below")
  }
  p <- below[rows] + stats::runif(length(rows)) * (at_most - below)[rows]
  replace(pmin(p, 1), is.na(table$y[rows, resp]), NA)
}
