# The levels of grouped terms. A table's `bars` have, for each term, each row's `level` and the
# model matrix `x`. Levels that the fit has not seen are numbered after those that it has.

# The variables that make the levels. They travel among the covariates, under names of their own,
# since one can be a covariate too.
level_variables <- function(grouped) {
  variables <- do.call(c, lapply(grouped, `[[`, "by"))
  variables <- variables[!duplicated(names(variables))]
  if (length(variables) > 0) stats::setNames(variables, level_column(names(variables)))
}

level_column <- function(name) sprintf("| %s", name)

is_level_column <- function(name) startsWith(as.character(name), "| ")

# For each factor, a data frame with the values of its variables at each level.
learn_grouping_levels <- function(covariates, grouped) {
  of_factor <- function(term) {
    values <- covariates[level_column(names(term$by))]
    if (any(vapply(values, NCOL, 0) > 1)) {
      refuse("{.field {term$factor}} must be one column.")
    }
    levels <- take_rows(values, collapse_rows(values, nrow(values))$first)
    levels <- take_rows(levels, do.call(order, unname(levels)))
    check_level_count(nrow(levels), term)
    Map(note_lookalikes, lapply(levels, unique), names(term$by))
    levels
  }
  lapply(by_factor(grouped), of_factor)
}

# A term with the names of its `columns`, and whether its levels are the table's groups.
learn_term <- function(term, grouping, table) {
  level <- grouping$level
  same <- identical(max(level), length(table$ids)) && holds_whole_groups(level, table)
  c(term, list(columns = colnames(grouping$x), is_group = same))
}

# Whether each group of a table lies within one level.
holds_whole_groups <- function(level, table) {
  is.null(table$group) || all(level == level[match(table$group, table$group)])
}

# The first term of each factor, by its name.
by_factor <- function(grouped) {
  grouped <- stats::setNames(as.list(grouped), vapply(grouped, `[[`, "", "factor"))
  grouped[!duplicated(names(grouped))]
}

check_level_count <- function(count, term) {
  if (count < 2) {
    refuse("{.field {term$factor}} has one level, so leave out {.code {term_text(term)}}.")
  }
}

grouping_factors_of <- function(recipe) vapply(recipe$grouped, `[[`, "", "factor")

level_counts <- function(fit) vapply(fit$recipe$levels, nrow, 0L)

level_labels <- function(levels) {
  make.unique(do.call(paste, c(unname(lapply(levels, id_text)), sep = "_")))
}

# The row of `levels` that each row of `values` equals, or NA.
match_levels <- function(values, levels) {
  key <- function(rows) {
    code <- function(x, known) match_ids(x, unique(known))
    codes <- Map(code, rows, levels)
    if (length(codes) == 1) codes[[1]] else do.call(paste, unname(codes))
  }
  match(key(values), key(levels))
}

# The table's `bars`, and the values of any `new_levels`. A term whose effects are `dropped`
# needs no columns.
groupings_of <- function(covariates, recipe) {
  rows <- nrow(covariates)
  number <- function(term) {
    known <- recipe$levels[[term$factor]]
    values <- covariates[names(known)]
    level <- match_levels(values, known)
    unseen <- take_rows(values, which(is.na(level)))
    if (anyNA(level)) {
      check_new_levels(unseen, term$factor, recipe)
      new <- take_rows(unseen, collapse_rows(unseen, nrow(unseen))$first)
      level[is.na(level)] <- nrow(known) + match_levels(unseen, new)
    }
    list(level = level, new = if (nrow(unseen) > 0) new)
  }
  factors <- lapply(by_factor(Filter(is_in_use, recipe$grouped)), number)
  grouping <- function(term) {
    if (!is_in_use(term)) {
      return(list(level = rep(1L, rows), x = matrix(0, rows, length(term$columns))))
    }
    x <- part_matrix(term$rhs, term$part, covariates, recipe)$x
    list(level = factors[[term$factor]]$level, x = x)
  }
  list(bars = lapply(recipe$grouped, grouping), new_levels = lapply(factors, `[[`, "new"))
}

is_in_use <- function(term) !isTRUE(term$dropped)

check_new_levels <- function(unseen, factor, recipe) {
  if (!factor %in% recipe$open_factors) {
    labels <- unique(do.call(paste, c(unname(lapply(unseen, id_text)), sep = "_")))
    refuse(c(
      "{.field {factor}} has {cli::qty(length(labels))}{?a level/levels} that the fit has not seen:
       {.val {utils::head(labels, 10)}}.",
      i = "To predict, draw new effects with {.code allow_new_levels = TRUE}, or leave the effects
           out with {.code re_formula = NA}."
    ))
  }
}

# Where new levels are allowed, units without a factor's column are each a level of their own.
absent_level_variables <- function(fit, newdata) {
  recipe <- fit$recipe
  absent <- function(term) !has_columns(newdata, term$by, fit)
  terms <- Filter(absent, by_factor(Filter(is_in_use, recipe$grouped)))
  for (term in terms[!names(terms) %in% recipe$open_factors]) {
    refuse(c(
      "{.arg newdata} needs the column{?s} {.field {columns_used(term$by, fit)}}.",
      i = "To predict for new levels, use {.code allow_new_levels = TRUE}; or leave the effects out
           with {.code re_formula = NA}."
    ))
  }
  Filter(function(x) !has_columns(newdata, list(x), fit), level_variables(unname(terms)))
}

# The groupings of `history`, with its new levels numbered as `table` numbers them.
renumber_new_levels <- function(history, table, recipe) {
  renumber <- function(grouping, term) {
    own <- history$new_levels[[term$factor]]
    if (is.null(own)) {
      return(grouping)
    }
    other <- table$new_levels[[term$factor]]
    place <- if (is.null(other)) rep(NA_integer_, nrow(own)) else match_levels(own, other)
    place[is.na(place)] <- NROW(other) + seq_len(sum(is.na(place)))
    count <- nrow(recipe$levels[[term$factor]])
    grouping$level <- c(seq_len(count), count + place)[grouping$level]
    grouping
  }
  Map(renumber, history$bars, recipe$grouped)
}
