# Effects as users see them: on the scale of their covariates, and by name.

# For each of the core's terms:
#   stem, factor, dpar, coefficients, levels: what its variables are named by
#   components, response: their further indices, or NULL
effect_labels <- function(fit) {
  of_term <- function(spec, term) {
    components <- if (spec$scope == "component") seq_len(fit$spec$k)
    list(
      stem = paste0("r_", term$factor, if (spec$dpar != "") "__", spec$dpar),
      factor = term$factor,
      dpar = spec$dpar,
      coefficients = term$columns,
      levels = level_labels(fit$recipe$levels[[term$factor]]),
      components = if (spec$site == "shares") components[-1] else components,
      response = if (ncol(fit$table$y) > 1 && spec$site != "shares") spec$index
    )
  }
  Map(of_term, fit$spec$grouped, source_terms(fit))
}

effect_names <- function(labels) {
  indices <- Filter(length, unname(labels[c("levels", "coefficients", "components", "response")]))
  grid <- expand.grid(indices, stringsAsFactors = FALSE)
  paste0(labels$stem, "[", do.call(paste, c(grid, sep = ",")), "]")
}

effect_count <- function(fit) {
  shapes <- effect_shapes(fit$spec, grouping_counts(fit$recipe))
  units <- term_scopes(fit) == "unit"
  shares <- vapply(fit$spec$grouped, function(term) term$site == "shares", TRUE)
  sum(shapes$levels * (shapes$columns - units) * ifelse(units, 1, shapes$copies - shares))
}

# For each term, a matrix of draws by the variables at some of its `levels`.
reported_effects <- function(fit, levels, draw_ids) {
  effects <- fitted_effects(fit, levels, draw_ids, lengths(levels) > 0)
  units <- term_scopes(fit) == "unit" & lengths(levels) > 0
  if (any(units)) {
    effects[units] <- effects_of_own_class(fit, levels, effects, units, draw_ids)
  }
  report <- function(effects, spec) {
    size <- length(spec$gains)
    if (spec$site == "shares") {
      first <- effects[, , rep(1, fit$spec$k - 1), , drop = FALSE]
      effects <- (effects[, , -1, , drop = FALSE] - first) / sqrt(2)
    }
    effects <- effects[, seq_len(size), , , drop = FALSE] * rep(spec$gains, each = nrow(effects))
    for (j in which(spec$centres != 0)) {
      effects[, 1, , ] <- effects[, 1, , ] - spec$centres[j] * effects[, j, , ]
    }
    t(matrix(effects, ncol = length(draw_ids)))
  }
  Map(report, effects, fit$spec$grouped)
}

# A customer of a growth mixture has effects for each class. This draws the class, given those.
effects_of_own_class <- function(fit, levels, effects, units, draw_ids) {
  customers <- sort(unique(unlist(levels[units])))
  level <- fit$table$bars[[fit$spec$grouped[units][[1]]$source]]$level
  rows <- which(level %in% customers)
  table <- core_table(table_rows(fit$table, rows), fit$recipe)
  given <- fitted_effects(fit, present_levels(fit, table), draw_ids)
  size <- c(length(draw_ids), length(customers), fit$spec$k + 1)
  request <- core_request(
    fit,
    "membership",
    draw_ids,
    "conditional",
    rows = match(customers, level[rows]),
    cells = prod(size),
    effects = join_effects(given)
  )
  chances <- array(ask_core(fit, core_draws, fit$spec, table, request), size)
  chances <- lapply(seq_len(fit$spec$k), function(k) t(matrix(chances[, , k], size[1])) + 1e-300)
  totals <- Reduce(`+`, chances, accumulate = TRUE)
  # A stream per customer makes their draws the same in every call.
  uniform <- function(customer) withr::with_seed(customer, stats::runif(draw_count(fit))[draw_ids])
  cuts <- do.call(rbind, lapply(customers, uniform)) * totals[[fit$spec$k]]
  classes <- 1 + Reduce(`+`, lapply(totals, function(total) total < cuts))
  pick <- function(effects, levels) {
    places <- match(levels, customers)
    own <- effects[places, , 1, , drop = FALSE]
    for (k in seq_len(fit$spec$k)[-1]) {
      is_k <- classes[rep(places, ncol(own)), ] == k
      own[is_k] <- effects[places, , k, ][is_k]
    }
    own
  }
  Map(pick, given[units], levels[units])
}

# A matrix of all draws of the effects at the `chosen` places among their names.
effect_draws <- function(fit, chosen = TRUE) {
  labels <- effect_labels(fit)
  names <- lapply(labels, effect_names)
  wanted <- unlist(names)[chosen]
  levels_in <- function(names, labels) {
    sort(unique((which(names %in% wanted) - 1L) %% length(labels$levels) + 1L))
  }
  levels <- Map(levels_in, names, labels)
  check_cells(
    3 * length(wanted) * draw_count(fit),
    "These draws",
    "Ask for some levels by name, or use {.fn ranef}."
  )
  draws <- do.call(cbind, reported_effects(fit, levels, choose_draws(fit)))
  of_levels <- function(names, labels, levels) matrix(names, length(labels$levels))[levels, ]
  colnames(draws) <- unlist(Map(of_levels, names, labels, levels))
  draws[, wanted, drop = FALSE]
}
