#' Describe the classes
#'
#' Each class's size, with its mean or its shares of answers for each response, or for other columns
#' of the data.
#'
#' A size is a share of the rows or, with `group`, of the groups. Where covariates act on the shares
#' or the responses, sizes and means are averaged over the fitted rows. Where the zeros are a class
#' in [membership()], they are one here too, and the other classes' means leave them out. A binomial
#' response is described by its rate of success.
#'
#' @section Columns outside the model:
#' Averaging a column within each likeliest class shrinks the differences between classes, since
#' some units are put in the wrong one. `variables` corrects for that with the weights of Bolck,
#' Croon and Hagenaars (BCH), in their proportional form. It assumes that, within a class, the
#' column is unrelated to the responses and to their covariates; it may be related to the covariates
#' of the shares. The intervals hold both the sampling error of the column and the uncertainty of
#' the fit. They are wide for classes that overlap much, and shares are kept within 0 and 1.
#'
#' A column that the model used needs no correction, and is weighted by [membership()]. Missing
#' values are left out, column by column. With `group`, each group counts once, with its own mean.
#'
#' @param fit A fit from [fit_mixture()] or its relatives.
#' @param variables A one-sided formula of columns, such as `~ income + region`, or `NULL` for the
#'   responses. `~ .` takes every column of `data` that the model did not use.
#' @param data The data frame that was fitted, with the columns of `variables`. With `group`, any
#'   data frame with the ids, such as one with a row per customer. `NULL` has only the columns that
#'   the fit used.
#' @param prob A number between 0 and 1: the mass of the central interval.
#' @param x The result of `class_profiles()`, or some of its rows.
#' @param ... Must be empty.
#' @return A data frame of `class`, a factor, `variable`, `level`, `estimate`, `lower` and `upper`.
#'   The first variable is `"class size"`. A number has its mean, with `level` `NA`; a category has
#'   a row for each level's share, or only for the yes of a yes-or-no item. Sizes and the model's
#'   shares of answers are posterior means, and the rest are medians. `rbind()` joins a fit's
#'   profiles for one table or plot, with the sizes once.
#'
#'   `plot()` returns a ggplot with a line per class across the variables, and the sizes in its
#'   legend. Means on unlike scales are placed in standard deviations, and labelled with their
#'   values.
#' @examples
#' fit <- fit_zip(n_buy ~ 1, sweets, k = 2)
#' class_profiles(fit)
#' class_profiles(fit, ~ age + I(price > 1), sweets)
#' \donttest{
#' plot(class_profiles(fit_mixture(iris[1:4], k = 3, family = "gaussian")))
#' }
#' @export
class_profiles <- function(fit, variables = NULL, data = NULL, prob = 0.9) {
  fit <- current_format(check_fit(fit, "mazeru_mixture"))
  check_probability(prob)
  if (is.null(variables) && !is.null(data)) {
    refuse("{.arg data} needs {.arg variables} to name its columns, as in {.code ~ age + region}.")
  }
  parts <- if (is.null(variables) && is_choice(fit)) {
    choice_profiles(fit, prob)
  } else if (is.null(variables)) {
    response_profiles(fit, prob)
  } else {
    column_profiles(fit, variables, data, prob)
  }
  sizes <- profile_rows(size_label, NA, share_intervals(class_size_draws(fit), prob))
  rows <- do.call(rbind, c(list(sizes), unname(parts)))
  classes <- profile_classes(fit)
  structure(
    new_frame(c(list(class = factor(rep_len(classes, nrow(rows)), classes)), rows)),
    class = c("mazeru_profiles", "data.frame"),
    scales = do.call(rbind, lapply(unname(parts), attr, "scale"))
  )
}

size_label <- "class size"

#' @export
`[.mazeru_profiles` <- function(x, ...) {
  rows <- NextMethod()
  if (is.data.frame(rows)) structure(rows, scales = attr(x, "scales")) else rows
}

#' @export
rbind.mazeru_profiles <- function(...) {
  rows <- rbind.data.frame(...)
  again <- rows$variable == size_label & duplicated(rows)
  scales <- do.call(rbind, lapply(unname(list(...)), attr, "scales"))
  structure(take_rows(rows, which(!again)), class = class(rows), scales = scales)
}

profile_classes <- function(fit) make.unique(c(class_names(fit), if (has_zero_class(fit)) "zero"))

# `values` holds each class's numbers for one of `levels` after another.
profile_rows <- function(variable, levels, values) {
  size <- length(values$estimate)
  level <- rep(as.character(levels), each = size / length(levels))
  new_frame(c(list(variable = rep(variable, size), level = level), values))
}

# Rows of means, with the centre and spread of the values `x` that the plot scales them by.
mean_rows <- function(variable, values, x, counts) {
  counts <- counts[is.finite(x)]
  x <- x[is.finite(x)]
  centre <- stats::weighted.mean(x, counts)
  spread <- sqrt(stats::weighted.mean((x - centre)^2, counts))
  structure(profile_rows(variable, NA, values), scale = data.frame(variable, centre, spread))
}

# Means, unlike medians, sum to 1.
share_intervals <- function(draws, prob) {
  replace(column_intervals(draws, prob), "estimate", list(unname(colMeans(draws))))
}

response_profiles <- function(fit, prob) {
  table <- fit$table
  names <- colnames(table$y)
  numeric <- supports_of(response_families(fit)) != "category"
  means <- if (any(numeric)) class_mean_draws(fit)
  labels <- variable_labels(fit)
  lapply(seq_along(names), function(j) {
    if (numeric[j]) {
      values <- table$y[, j] / (table$trials %||% 1)
      return(mean_rows(names[j], column_intervals(means[[j]], prob), values, table$frequency))
    }
    own <- take_rows(labels, which(labels$response == names[j] & !labels$implied))
    draws <- as.matrix(fit, variable = own$name)
    profile_rows(names[j], unique(own$level), share_intervals(draws, prob))
  })
}

# For each column of the formula, what the alternatives that each class chooses are like.
choice_profiles <- function(fit, prob) {
  table <- fit$table
  columns <- fit$arguments$data[columns_used(list(fit$recipe$parts$mean), fit)]
  columns <- take_rows(Filter(function(x) NCOL(x) == 1, columns), table$first)
  as_numbers <- function(x) {
    if (!has_levels(x)) {
      return(cbind(as.double(x)))
    }
    levels <- if (is.logical(x)) TRUE else id_levels(if (is.factor(x)) droplevels(x) else x)
    `colnames<-`(outer(as.character(x), as.character(levels), `==`), levels)
  }
  values <- lapply(columns, as_numbers)
  x <- do.call(cbind, values)
  table$index <- seq_along(table$frequency)
  means <- by_lots_of_draws(fit, table, 200, function(draw_ids) {
    of_class <- function(weight, class) {
      chosen <- weight * draws_of(fit, table, "mean", draw_ids, class, anew = TRUE)
      chosen %*% x / rowSums(chosen)
    }
    do.call(cbind, Map(of_class, class_chances(fit, table, draw_ids)$weights, seq_len(fit$spec$k)))
  })
  owners <- rep(names(values), vapply(values, ncol, 0L))
  lapply(names(values), function(name) {
    own <- means[, c(outer(ncol(x) * (seq_len(fit$spec$k) - 1), which(owners == name), `+`))]
    own <- matrix(own, nrow(means))
    if (has_levels(columns[[name]])) {
      return(profile_rows(name, colnames(values[[name]]), share_intervals(own, prob)))
    }
    mean_rows(name, column_intervals(own, prob), c(values[[name]]), table$frequency)
  })
}
