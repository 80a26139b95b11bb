#' Which class does each customer belong to?
#'
#' The posterior probability of each class, given the unit's responses and covariates.
#'
#' A prospect, whose response is absent or `NA` in `newdata`, is judged by the covariates alone, and
#' needs only those of the shares and, for `p_zero`, of the zero part.
#'
#' @inheritParams posterior_predict.mazeru_mixture
#' @param object A fit from [fit_mixture()] or its relatives.
#' @param newdata A data frame, or `NULL` for the fitted rows. A group is judged by its rows in
#'   `newdata` alone. A missing covariate gives `NA`.
#' @param ndraws A whole number of draws to pick at random, or `NULL` for all; or for fewer on
#'   [large data][mazeru_large_data], with a note.
#' @return A data frame with a row per input row or, with `group`, per group with its id;
#'   [augment()][augment.mazeru_mixture] has them by row. `p_1` to
#'   `p_k` and, where the zeros are a class of the unit, `p_zero` sum to 1. `class` is the
#'   likeliest, as an integer, with 0 for the zeros. Ids that are also called `class` become
#'   `class.1`. With `known`, the columns go by the labels, and `class` is a factor of them.
#' @examples
#' fit <- fit_zip(n_buy ~ 1, sweets, k = 2, mixing = ~age)
#' membership(fit, data.frame(age = 30, n_buy = c(0, 3, 12, NA)))
#' membership(fit, data.frame(age = c(20, 60)))
#' @export
membership <- function(object, newdata = NULL, ndraws = NULL, draw_ids = NULL) {
  units <- if (is.null(newdata)) {
    table <- table_for(check_fit(object, "mazeru_mixture"), NULL)
    draw_ids <- chosen_draws(object, ndraws, draw_ids) %||% draws_for_tables(object, table)
    list(ids = table$ids, classes = unit_classes(object, table, draw_ids))
  } else {
    score_units(check_fit(object, "mazeru_mixture"), newdata, ndraws, draw_ids)
  }
  classes <- named_classes(object, units$classes)
  if (is.null(units$ids)) {
    return(classes)
  }
  # The ids give way if they too are called `class`.
  unit <- deparse1(object$recipe$group %||% object$recipe$set)
  name <- utils::tail(make.unique(c(names(classes), unit)), 1)
  new_frame(c(stats::setNames(list(units$ids), name), classes))
}

# The class probabilities and the likeliest class of each unit of a table. With
# `classes = "fresh"`, the responses are not read.
unit_classes <- function(fit, table, draw_ids, classes = "conditional") {
  grouped <- !is.null(table$group)
  rows <- if (grouped) unit_rows(table) else seq_along(table$frequency)
  p <- reduce_draws(fit, table, "membership", "mean", draw_ids, classes, rows)
  k <- fit$spec$k
  names(p) <- c(paste0("p_", seq_len(k)), "p_zero")
  if (classes == "fresh" && any(table$known > 0)) {
    label <- if (grouped) c(tapply(table$known, table$group, max)) else table$known
    told <- function(own, class) unname(ifelse(label > 0, (label == class) * (1 - p$p_zero), own))
    p[seq_len(k)] <- Map(told, p[seq_len(k)], seq_len(k))
  }
  if (!has_zero_class(fit)) {
    p$p_zero <- NULL
  } else if (fit$spec$zeros$kind != "inflated") {
    # Behind a hurdle, a zero is seen for what it is. Its chance is independent of the shares.
    zero <- if (classes == "fresh") {
      reduce_draws(fit, table, "structural", "mean", draw_ids, rows = rows)[[1]]
    } else {
      as.double(table$y[, 1] == 0)
    }
    p <- c(lapply(p[seq_len(k)], `*`, 1 - zero), list(p_zero = zero))
  }
  p$class <- max.col(do.call(cbind, p), "first") %% (k + 1L)
  new_frame(if (grouped) p else lapply(p, `[`, table$index))
}

# Whether the zeros are a class of the unit, beside the components.
has_zero_class <- function(fit) {
  fit$spec$zeros$kind != "none" && (is.null(fit$table$group) || fit$recipe$per_group)
}

# Calls the classes by their labels, where some are known.
named_classes <- function(fit, classes) {
  if (length(fit$recipe$labels) == 0) {
    return(classes)
  }
  names <- make.unique(c(class_names(fit), "zero"))[seq_len(ncol(classes) - 1)]
  classes$class <- factor(classes$class, seq_along(names) %% (fit$spec$k + 1), names)
  stats::setNames(classes, c(paste0("p_", names), "class"))
}

# The classes of each input row, which takes those of its group.
row_classes <- function(fit, table, draw_ids) {
  classes <- unit_classes(fit, table, draw_ids)
  if (is.null(table$group)) classes else take_rows(classes, table$group[table$index])
}

# How sharply the fitted units fall into classes, from 0 to 1.
relative_entropy <- function(fit) {
  table <- fit$table
  table$index <- seq_along(table$frequency)
  classes <- unit_classes(fit, table, spaced_draws(fit, max(100, 2e7 %/% length(table$index))))
  p <- as.matrix(classes[names(classes) != "class"])
  count <- if (is.null(table$group)) table$frequency else rowsum(table$frequency, table$group) > 0
  entropy <- -rowSums(ifelse(p > 0, p * log(p), 0))
  if (ncol(p) > 1) 1 - stats::weighted.mean(entropy, c(count)) / log(ncol(p)) else NA_real_
}
