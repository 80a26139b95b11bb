# Describes the classes by columns of the data, corrected for misclassification.

column_profiles <- function(fit, variables, data, prob) {
  rows <- profiled_rows(fit, data)
  expressions <- profiled_expressions(fit, variables, rows$data)
  env <- environment(variables) %||% baseenv()
  summaries <- Map(
    function(expression, name) {
      used <- intersect(looked_up(expression)$values, names(rows$data))
      columns <- plain_columns(as.list(rows$data)[used], nrow(rows$data))
      values <- variable_value(expression, name, columns, env)
      c(unit_summary(values, name, rows), outside = !all(used %in% modelled_columns(fit)))
    },
    expressions,
    names(expressions)
  )
  draws <- column_mean_draws(fit, summaries)
  Map(summarised_column, summaries, draws, names(expressions), prob)
}

# The columns that the classes were inferred from.
modelled_columns <- function(fit) {
  columns_used(c(fit$recipe$responses, fit$recipe$variables, fit$recipe$known), fit)
}

# The `data`, with each row's `unit` among the fitted ones and its `count`.
profiled_rows <- function(fit, data) {
  table <- fit$table
  group <- fit$recipe$group
  data <- check_data(data)
  if (!is.null(group) && !is.null(data) && has_columns(data, list(group), fit)) {
    data <- as_newdata(data, fit)
    unit <- match_ids(group_ids(fit, data), table$ids)
    if (all(is.na(unit))) {
      refuse("No {.field {deparse1(group)}} in {.arg data} is among those that were fitted.")
    }
    counts <- row_weights(fit, data)
  } else {
    data <- check_fitted_order(fit, augmented_rows(fit, data, NULL))
    unit <- table$group[table$index] %||% table$index
    counts <- fit$arguments$weights
  }
  list(
    data = data,
    unit = unit,
    count = counts %||% rep(1, nrow(data)),
    grouped = !is.null(group)
  )
}

# Rows are matched by position, so a table that was sorted since would give nonsense.
check_fitted_order <- function(fit, data) {
  for (name in intersect(modelled_columns(fit), names(data))) {
    if (!same_values(plain_column(data[[name]], name), fit$arguments$data[[name]])) {
      refuse(c(
        "{.arg data} must be the fitted rows in their order, but {.field {name}} differs.",
        i = "If only that column has changed, leave it out of {.arg data}."
      ))
    }
  }
  data
}

profiled_expressions <- function(fit, variables, data) {
  if (!is_one_sided(variables)) {
    refuse("{.arg variables} must be a one-sided formula, such as {.code ~ income + region}.")
  }
  terms <- parsed_terms(expand_dot(variables, setdiff(names(data), names(fit$arguments$data))))
  if (length(attr(terms, "order")) == 0 || any(attr(terms, "order") > 1)) {
    refuse(c(
      "{.arg variables} must name one or more columns, joined by {.code +}.",
      i = "For combinations of levels, use {.code interaction(a, b)}."
    ))
  }
  expressions <- term_variables(terms)[rowSums(attr(terms, "factors")) > 0]
  for (name in names(Filter(function(x) !uses_columns(x, data), expressions))) {
    refuse(c(
      "There is no column for {.field {name}}.",
      i = "A fit keeps only the columns that it used: give the others in {.arg data}."
    ))
  }
  expressions
}

# A column as numbers: its own, or for a category an indicator of each level to be shown.
as_indicators <- function(values, name) {
  if (is.matrix(values) && ncol(values) > 1 || inherits(values, c("Date", "POSIXct"))) {
    refuse("{.field {name}} must be one column of numbers, text or a factor.")
  }
  if (is.numeric(values)) {
    refuse_row(is.infinite(values), name, values, seq_along(values), "must be finite")
    return(list(x = matrix(as.double(values))))
  }
  levels <- if (is.logical(values)) c(FALSE, TRUE) else levels(factor(values))
  if (length(levels) > limits$levels) {
    refuse(c(
      "{.field {name}} has {with_commas(length(levels))} levels, too many to describe classes by.",
      i = "Merge its levels or, if it should hold numbers, convert it."
    ))
  }
  implied <- is_implied(levels)
  shown <- as.character(levels)[!implied]
  list(x = outer(as.character(values), shown, `==`) + 0, levels = shown, whole = !any(implied))
}

# For each unit that has values: their `count`, their `mean` and their sum of squares `within`.
unit_summary <- function(values, name, rows) {
  column <- as_indicators(values, name)
  used <- which(!is.na(rows$unit) & !is.na(values) & rows$count > 0)
  if (length(used) == 0) {
    refuse("{.field {name}} is missing in every fitted row.")
  }
  x <- column$x[used, , drop = FALSE]
  unit <- rows$unit[used]
  units <- sort(unique(unit))
  total <- function(x) unname(rowsum(x * rows$count[used], unit))
  count <- c(total(1))
  mean <- total(x) / count
  within <- total((x - mean[match(unit, units), , drop = FALSE])^2)
  if (rows$grouped) {
    count[] <- 1
    within[] <- 0
  }
  c(column[names(column) != "x"], list(units = units, count = count, mean = mean, within = within))
}

# For each summary, a list with an entry per draw, from `class_estimates()`.
column_mean_draws <- function(fit, summaries) {
  table <- fit$table
  rows <- if (is.null(table$group)) seq_along(table$frequency) else unit_rows(table)
  size <- length(table$frequency) * (fit$spec$k + 1)
  width <- sum(vapply(summaries, function(x) ncol(x$mean), 1))
  draw_ids <- spaced_draws(fit, min(400, max(20, 2e7 %/% (size * width))))
  by_lot <- lapply(unname(in_lots(draw_ids, size)), function(draw_ids) {
    chances <- function(classes) {
      draws_of(fit, table, "membership", draw_ids, classes, rows, fit$spec$k + 1)
    }
    after <- chances("conditional")
    before <- chances("fresh")
    lapply(seq_along(draw_ids), function(draw) {
      p <- matrix(after[draw, , ], length(rows))
      signal <- without_covariates(p, matrix(before[draw, , ], length(rows)))
      lapply(summaries, class_estimates, with_zero_class(p, fit), with_zero_class(signal, fit))
    })
  })
  by_draw <- do.call(c, by_lot)
  lapply(seq_along(summaries), function(i) lapply(by_draw, `[[`, i))
}

# The class probabilities `p` as the responses alone would give them, had every unit the same
# `prior`. Their errors are then unrelated to whatever goes with the covariates of the shares.
without_covariates <- function(p, prior) {
  signal <- p / pmax(prior, 1e-200) * rep(colMeans(prior), each = nrow(p))
  signal / pmax(rowSums(signal), 1e-300)
}

# The core's class probabilities, with the columns that `membership()` has.
with_zero_class <- function(p, fit) {
  components <- p[, seq_len(fit$spec$k), drop = FALSE]
  if (!has_zero_class(fit)) {
    return(components)
  }
  zero <- fit$table$y[, 1] == 0
  if (fit$spec$zeros$kind == "inflated") p else cbind(components * !zero, zero, deparse.level = 0)
}

# Classes by levels matrices of a column's `mean` and its standard `error`, given one draw's class
# probabilities `p`. A class that has no members, or cannot be told from the others, gets NA.
class_estimates <- function(column, p, signal) {
  mean <- error <- matrix(NA_real_, ncol(p), ncol(column$mean))
  count <- column$count
  there <- colSums(p[column$units, , drop = FALSE] * count) > 1e-6
  p <- p[column$units, there, drop = FALSE]
  weights <- if (column$outside) {
    bch_weights(p, signal[column$units, there, drop = FALSE], count)
  } else {
    p / rep(colSums(p * count), each = nrow(p))
  }
  centre <- crossprod(weights * count, column$mean)
  squares <- function(expected) column$within + count * (column$mean - expected)^2
  variance <- if (column$outside) {
    crossprod(weights^2, squares(p %*% centre))
  } else {
    own <- function(k) crossprod(weights[, k]^2, squares(rep(centre[k, ], each = nrow(p))))
    do.call(rbind, lapply(seq_len(ncol(p)), own))
  }
  if (!is.null(column$levels)) {
    # A level that no member has is rare, not impossible.
    members <- 1 / colSums(weights^2 * count)
    variance <- pmax(variance, 1 / (members + 2)^2)
  }
  mean[there, ] <- centre
  error[there, ] <- sqrt(variance)
  list(mean = mean, error = error)
}

# A units by classes matrix whose columns give unbiased means: each unit's assignment, `signal`,
# times the inverse of the table of true against assigned classes.
bch_weights <- function(p, signal, count) {
  sizes <- colSums(p * count)
  confusion <- crossprod(p * count, signal) / sizes
  if (rcond(confusion) < 1e-12) {
    return(p * NA)
  }
  signal %*% solve(confusion) / rep(sizes, each = nrow(p))
}

# The rows of a profile. Each draw has a normal error, and the interval is that of their mixture.
summarised_column <- function(column, draws, name, prob) {
  stacked <- function(part) do.call(rbind, lapply(draws, function(draw) c(draw[[part]])))
  means <- stacked("mean")
  errors <- stacked("error")
  normal <- stats::qnorm(stats::ppoints(50 * nrow(means)))
  end <- function(side) {
    of <- function(j) stats::quantile(means[, j] + errors[, j] * normal, side, TRUE, FALSE)
    vapply(seq_len(ncol(means)), of, 1)
  }
  values <- list(
    estimate = apply(means, 2, stats::median, na.rm = TRUE),
    lower = end(0.5 - prob / 2),
    upper = end(0.5 + prob / 2)
  )
  if (anyNA(values$estimate)) {
    note("Some classes have no estimate of {.field {name}}: they have no members with a value, or
          cannot be told apart.")
  }
  if (is.null(column$levels)) {
    rows <- mean_rows(name, values, c(column$mean), column$count)
    pooled <- attr(rows, "scale")$spread^2 + sum(column$within) / sum(column$count)
    attr(rows, "scale")$spread <- sqrt(pooled)
    return(rows)
  }
  values <- lapply(values, function(x) pmin(pmax(x, 0), 1))
  if (column$whole) {
    values$estimate <- c(proportions(matrix(values$estimate, ncol = length(column$levels)), 1))
    values$lower <- pmin(values$lower, values$estimate)
    values$upper <- pmax(values$upper, values$estimate)
  }
  profile_rows(name, column$levels, values)
}
