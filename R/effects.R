# The effects that go with some draws and some rows. A fit stores those of small terms. The others
# are sampled again when they are needed, given each draw and the fitted rows.

has_effects <- function(fit) length(fit$spec$grouped) > 0

# The term of the formula behind each of the core's.
source_terms <- function(fit) fit$recipe$grouped[vapply(fit$spec$grouped, `[[`, 0L, "source")]

term_factors <- function(fit) vapply(source_terms(fit), `[[`, "", "factor")

term_scopes <- function(fit) vapply(fit$spec$grouped, `[[`, "", "scope")

# The factor that stands for customers: the `group`, or else the one with the most levels.
customer_factor <- function(fit) {
  if (is.null(fit$recipe$group)) {
    return(names(which.max(level_counts(fit))))
  }
  names(Filter(function(term) term$is_group, by_factor(fit$recipe$grouped)))[1]
}

# Which terms a fit stores: the smallest, while they fit.
stored_terms <- function(shapes) {
  ranks <- order(shapes$size)
  (cumsum(shapes$size[ranks]) <= limits$stored_effects)[order(ranks)]
}

# The core's matrix of effects, with a column per draw, as an array for each term: levels by columns
# by copies by draws.
split_effects <- function(values, shapes) {
  dim(values) <- c(sum(shapes$size), length(values) / sum(shapes$size))
  lapply(seq_len(nrow(shapes)), function(i) {
    rows <- sum(shapes$size[seq_len(i - 1)]) + seq_len(shapes$size[i])
    own <- if (nrow(shapes) == 1) values else values[rows, ]
    dim(own) <- c(shapes$levels[i], shapes$columns[i], shapes$copies[i], ncol(values))
    own
  })
}

join_effects <- function(effects) {
  as_matrix <- function(x) `dim<-`(x, c(prod(dim(x)[1:3]), dim(x)[4]))
  if (length(effects) == 1) effects[[1]] else do.call(rbind, lapply(effects, as_matrix))
}

# A table as the core reads it, with only the levels that its rows have. `present` says which.
core_table <- function(table, recipe) {
  factors <- grouping_factors_of(recipe)
  compact <- function(grouping, term) {
    used <- tabulate(grouping$level) > 0
    list(
      factor = match(term$factor, factors),
      count = sum(used),
      present = which(used),
      level = cumsum(used)[grouping$level],
      # The log odds between two classes are the difference of two effects.
      x = if (term$part == "mixing") grouping$x / sqrt(2) else grouping$x
    )
  }
  replace(table, "bars", list(Map(compact, table$bars, recipe$grouped)))
}

fitted_table <- function(fit) core_table(fit$table, fit$recipe)

present_levels <- function(fit, table) {
  lapply(fit$spec$grouped, function(term) table$bars[[term$source]]$present)
}

table_shapes <- function(fit, table) {
  effect_shapes(fit$spec, vapply(table$bars, `[[`, 0L, "count"))
}

# Each term's effects at some `levels`, as the fit has them. They are NA at a new level and in a
# term that is not `wanted`, and 0 in a dropped term.
fitted_effects <- function(fit, levels, draw_ids, wanted = TRUE) {
  shapes <- effect_shapes(fit$spec, grouping_counts(fit$recipe))
  used <- vapply(source_terms(fit), is_in_use, TRUE)
  known <- Map(function(levels, count) levels[levels <= count], levels, shapes$levels)
  unstored <- wanted & used & lengths(fit$effects) == 0 & lengths(known) > 0
  again <- if (any(unstored)) resampled_effects(fit, known, unstored, draw_ids)
  of_term <- function(i, wanted) {
    if (unstored[i]) {
      return(take_levels(again$effects[[i]], match(levels[[i]], again$levels[[i]])))
    }
    if (wanted && used[i] && length(known[[i]]) > 0) {
      places <- match(levels[[i]], seq_len(shapes$levels[i]))
      return(fit$effects[[i]][places, , , draw_ids, drop = FALSE])
    }
    size <- c(length(levels[[i]]), shapes$columns[i], shapes$copies[i], length(draw_ids))
    array(if (used[i]) NA_real_ else 0, size)
  }
  Map(of_term, seq_along(levels), wanted)
}

take_levels <- function(effects, places) {
  if (identical(places, seq_len(nrow(effects)))) effects else effects[places, , , , drop = FALSE]
}

# The `effects` of the terms that are not stored, at `levels` that include those asked for.
resampled_effects <- function(fit, levels, asked, draw_ids) {
  unstored <- lengths(fit$effects) == 0
  table <- fit$table
  table$frequency <- table$fitted_frequency %||% table$frequency
  sources <- vapply(fit$spec$grouped, `[[`, 0L, "source")
  level <- table$bars[[sources[asked][1]]]$level
  # Given all else, the levels of one factor are independent, so the other rows can stay out.
  if (length(unique(term_factors(fit)[unstored])) == 1 && holds_whole_groups(level, table)) {
    table <- table_rows(table, which(level %in% unlist(levels[asked])))
  }
  fit$recipe$grouped <- lapply(fit$recipe$grouped, replace, "dropped", FALSE)
  table <- core_table(table, fit$recipe)
  levels <- present_levels(fit, table)
  list(effects = learn_effects(fit, table, unstored, draw_ids, fit$spec), levels = levels)
}

# The request for the `learnt` terms' effects, given the rows of a core's table and the fit's other
# effects.
learning_request <- function(fit, table, learnt, draw_ids) {
  held <- if (!all(learnt)) fitted_effects(fit, present_levels(fit, table), draw_ids, !learnt)
  list(
    draws = core_parameters(fit, draw_ids),
    effects = if (!is.null(held)) join_effects(held),
    held = as.integer(!learnt),
    seed = fit$sampling$seed
  )
}

# Rows that are judged, or that judge a customer, count even where the fit ignored its own.
with_likelihood <- function(spec) replace(spec, "prior_only", FALSE)

learn_effects <- function(fit, table, learnt, draw_ids, spec = with_likelihood(fit$spec)) {
  shapes <- table_shapes(fit, table)
  check_result_size(sum(shapes$size), length(draw_ids))
  request <- learning_request(fit, table, learnt, draw_ids)
  values <- ask_core(fit, core_effects, spec, table, request, label = "Drawing effects")
  split_effects(values, shapes)
}

# The core's `table` and `request`, with their effects. A table `learns` the effects of "all" its
# customers from its own rows, or those of the "new" ones.
with_effects <- function(fit, table, request, draw_ids) {
  if (!has_effects(fit)) {
    return(list(table = replace(table, "bars", list(NULL)), request = request))
  }
  learns <- table$learns %||% "none"
  table <- core_table(table, fit$recipe)
  learnt <- learns != "none" & term_factors(fit) %in% customer_factor(fit)
  # A customer whose class is drawn afresh is a new one.
  fresh <- is_fresh(request) & term_scopes(fit) == "unit"
  levels <- present_levels(fit, table)
  effects <- fitted_effects(fit, levels, draw_ids, !fresh & !(learnt & learns == "all"))
  if (any(learnt) && anyNA(effects[learnt], recursive = TRUE)) {
    fill <- function(known, own) replace(own, !is.na(known), known[!is.na(known)])
    own <- learn_effects(fit, table, learnt, draw_ids)
    effects[learnt] <- Map(fill, effects[learnt], own[learnt])
  }
  request$effects <- join_effects(effects)
  # New levels get other effects in another lot of draws.
  request$seed <- request$seed + draw_ids[1] - 1
  list(table = table, request = request)
}

# A request is `anew` if it is about a class, and not about the customers in it.
is_fresh <- function(request) {
  drawn <- isTRUE(request$classes %in% c("fresh", "individual")) && is.null(request$component)
  drawn || isTRUE(request$anew)
}

# As many of `draw_ids` as leave room for the effects of a table's levels.
affordable_draws <- function(fit, table, draw_ids) {
  if (!has_effects(fit)) {
    return(draw_ids)
  }
  size <- sum(table_shapes(fit, core_table(table, fit$recipe))$size)
  spaced(draw_ids, max(100, limits$held_effects %/% size))
}
