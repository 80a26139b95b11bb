# What the data cannot tell: refusals where no data could, and notes where the prior must decide.

check_identifiable <- function(arguments, table, recipe) {
  if (arguments$prior_only || !is.null(arguments$held_out)) {
    return(invisible())
  }
  # Known classes tell the components apart by themselves.
  hidden <- length(recipe$labels) == 0
  if (hidden && identical(recipe$family, "categorical")) {
    check_answers(arguments, table)
  }
  if (has_trials(recipe$family)) {
    check_overdispersed_trials(table, recipe)
    if (hidden) check_trials(arguments, table)
  }
  families <- families_in(recipe, ncol(table$y))
  for (j in which(!vapply(families, is_discrete, TRUE))) {
    check_untied_levels(j, table, recipe)
  }
  for (name in unique(names(families)[supports_of(families) == "real" & length(families) > 1])) {
    check_measurements(arguments, table, which(names(families) == name))
  }
}

# With an effect on its dispersion, a level of equal values would narrow without end.
check_untied_levels <- function(j, table, recipe) {
  rows <- component_rows(j, zeros_for(families_in(recipe, j)[[j]], recipe$zeros), table)
  y <- table$y[rows, j]
  for (i in which(vapply(recipe$grouped, function(term) term$part == "dispersion", TRUE))) {
    level <- table$bars[[i]]$level[rows]
    sums <- rowsum(cbind(table$frequency[rows], y != y[match(level, level)]), level)
    tied <- as.integer(rownames(sums)[sums[, 1] > 1 & sums[, 2] == 0])
    factor <- recipe$grouped[[i]]$factor
    if (length(tied) > 0) {
      refuse(c(
        "{.field {colnames(table$y)[j]}} does not vary where {.field {factor}} is
         {.val {utils::head(level_labels(recipe$levels[[factor]])[tied], 10)}}.",
        i = "With a random effect on the dispersion, such a level would have none. Leave out those
             levels, or the effect."
      ))
    }
  }
}

check_answers <- function(arguments, table) {
  k <- arguments$k
  if (k == 1) {
    return(invisible())
  }
  levels <- apply(table$y, 2, max, 1, na.rm = TRUE) + 1
  repeats <- if (is.null(table$group)) 1 else max(rowsum(table$frequency, table$group))
  advice <- "Give more answers with {.code cbind()}, or repeated ones with {.arg group}."
  if (length(levels) == 1 && repeats == 1) {
    refuse(c(
      "One answer in {.field {colnames(table$y)}} cannot tell {k} classes apart, whatever the
       data.",
      i = advice
    ))
  }
  # Covariates of the shares say something about the class as well.
  if (!has_covariates(table$mixing) && !identifies_classes(levels, repeats, k)) {
    most <- max(Filter(function(k) identifies_classes(levels, repeats, k), seq_len(k)), 1)
    refuse(c(
      "The answers in {.field {colnames(table$y)}} cannot tell {k} classes apart, whatever the
       data: they are not identifiable.",
      i = "They allow at most {.code k = {most}}.",
      i = advice
    ))
  }
}

# Whether items with these numbers of `levels`, each answered `repeats` times, can pin down `k`
# classes. The table of answers needs more cells than the model has parameters. A few shapes fall
# short even then: those whose secant varieties are defective.
identifies_classes <- function(levels, repeats, k) {
  levels <- sort(as.double(levels), decreasing = TRUE)
  if (k * (sum(levels - 1) + 1) > choose(prod(levels) + repeats - 1, repeats)) {
    return(FALSE)
  }
  if (repeats > 1) {
    return(repeats > 2 || length(levels) > 1)
  }
  rest <- levels[-1]
  lopsided <- k > prod(rest) - sum(rest - 1) && k < min(prod(rest), levels[1])
  n <- levels[1]
  exceptions <- list(c(n, n, 2, 2, 2 * n - 1), c(4, 4, 3, 5), c(n, n, 3, (3 * n - 1) / 2))
  !lopsided && !any(vapply(exceptions, identical, TRUE, c(levels, k)))
}

check_overdispersed_trials <- function(table, recipe) {
  if (!is.null(families[[recipe$family]]$dispersion) && max(table$trials) < 2) {
    refuse(c(
      "{.field {colnames(table$y)}} has one trial in a row, which says nothing about {.field phi}.",
      i = "Use {.code family = \"binomial\"}, or give {.code cbind(successes, failures)}."
    ))
  }
}

check_trials <- function(arguments, table) {
  if (any(vapply(c(list(table$mean, table$mixing), table$gates), has_covariates, TRUE))) {
    return(invisible())
  }
  used <- table$frequency > 0
  trials <- if (is.null(table$group)) {
    table$trials[used]
  } else {
    rowsum(table$trials * table$frequency, table$group)
  }
  zero_part <- arguments$zeros != "none"
  needed <- 2 * arguments$k - 1 + zero_part
  if (zero_part && !identical(arguments$zi_level, "group") && max(table$trials[used]) < 2) {
    trials <- 1
  }
  if (max(trials) < needed && needed > 1) {
    refuse(c(
      "{.field {colnames(table$y)}} has at most {max(trials)} trial{?s} per unit, so no data
       could tell the components apart: they are not identifiable.",
      i = "This model needs {needed} trials per unit. Give {.code cbind(successes, failures)},
       join a customer's rows with {.arg group}, or lower {.arg k}."
    ))
  }
}

check_measurements <- function(arguments, table, responses) {
  used <- table$frequency > 0
  y <- table$y[used, responses, drop = FALSE]
  correlated <- arguments$covariance != "diagonal" && ncol(y) > 1
  if (correlated && nrow(y) <= ncol(y)) {
    refuse(c(
      "There are {ncol(y)} measurements ({.field {colnames(y)}}) but only {nrow(y)} distinct
       row{?s}:
       too few rows for a full covariance.",
      i = "Use fewer measurements, or {.code covariance = \"diagonal\"}."
    ))
  }
  constant <- colnames(y)[apply(y, 2, function(x) diff(range(x, na.rm = TRUE)) == 0)]
  if (length(constant) > 0 && nrow(y) > 1) {
    refuse(
      "{.field {constant}} {?is/are} constant, and cannot tell classes apart: leave {?it/them} out."
    )
  }
  whole <- stats::complete.cases(y)
  if (correlated && sum(whole) > ncol(y)) {
    x <- cbind(Intercept = 1, y[whole, ])
    copies <- colnames(x)[orthogonalise(x, table$frequency[used][whole], tolerance = 1e-11)$aliased]
    if (length(copies) > 0) {
      refuse(
        "{.field {copies}} duplicate{?s/} a linear combination of the other measurements, so the
         covariance is singular: leave {?it/them} out."
      )
    }
  }
}

note_aliased <- function(aliased) {
  if (length(aliased) > 0) {
    note(c(
      "{.field {aliased}} {?is/are} aliased with other columns of the model matrix.",
      i = "The data cannot separate these effects, so the prior decides how they are split."
    ))
  }
}

# A level with only zeros, or with none, pushes its coefficient as far as the prior allows.
note_separated_levels <- function(training) {
  recipe <- training$recipe
  has_zeros <- recipe$zeros != "none" | is_discrete(families_in(recipe)[[1]])
  if (!all(length(recipe$factors) > 0, has_zeros, ncol(training$table$y) == 1)) {
    return(invisible())
  }
  factors_in <- function(parts) {
    variables <- lapply(recipe$parts[intersect(parts, names(recipe$parts))], part_variables)
    intersect(unlist(lapply(variables, names)), names(recipe$factors))
  }
  used <- training$table$frequency > 0
  y <- training$table$y[used, 1]
  with_ones <- recipe$zeros == "zero_one"
  zero <- y == 0 | (with_ones & y == 1)
  zeros <- if (with_ones) "zeros or ones" else "zeros"
  in_gates <- factors_in(setdiff(recipe$gates, "coi"))
  for (name in union(factors_in("mean"), in_gates)) {
    share <- tapply(zero, as.character(training$covariates[[name]][used]), mean)
    only <- names(share)[share == 1]
    none <- names(share)[share == 0 & name %in% in_gates]
    if (length(only) + length(none) > 0) {
      note(c(
        "The prior decides the size of the effect of some levels of {.field {name}}.",
        i = if (length(only) > 0) "Only {zeros} in {.val {only}}.",
        i = if (length(none) > 0) "No {zeros} in {.val {none}}."
      ))
    }
  }
}

# Whether the fit has a `group` that changes no estimate.
has_idle_group <- function(fit) {
  recipe <- fit$recipe
  !is.null(recipe$group) && fit$spec$k == 1 && !recipe$per_group && !any(is_of_group(fit))
}

idle_group_advice <- function(fit) {
  sprintf(
    "With k = 1, group = ~%1$s changes no estimate: the rows still count as independent. For
     clustered rows, add (%2$s | %1$s) to the formula.",
    deparse1(fit$recipe$group),
    if (is_choice(fit)) deparse1(fixed_terms(fit$arguments$formula[[3]])) else "1"
  )
}

note_idle_group <- function(fit) if (has_idle_group(fit)) note("{idle_group_advice(fit)}")

# A normal effect for each row is only more normal noise.
note_confounded_effects <- function(table, recipe) {
  normal <- all(names(families_in(recipe)) %in% c("gaussian", "lognormal"))
  for (term in Filter(function(term) normal && term$part == "mean", recipe$grouped)) {
    count <- nrow(recipe$levels[[term$factor]])
    if ("Intercept" %in% term$columns && count >= sum(table$frequency)) {
      note(c(
        "{.field {term$factor}} has one row for each level.",
        i = "The data cannot tell its effects from {.field sigma}, so the prior decides."
      ))
    }
  }
}
