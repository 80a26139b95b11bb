# The classes of units that were not fitted: customers by their responses, prospects without.

# The `classes` of each unit of `newdata`, any groups' `ids`, and each row's `index` among them.
score_units <- function(fit, newdata, ndraws, draw_ids) {
  fit <- with_new_customers(fit)
  newdata <- with_all_responses(as_newdata(newdata, fit), fit)
  silent <- lacks_response(fit, newdata)
  seen <- if (!all(silent)) observed_table(fit, newdata)
  unseen <- if (any(silent)) prospect_table(fit, newdata)
  draw_ids <- chosen_draws(fit, ndraws, draw_ids) %||% draws_for_tables(fit, seen, unseen)
  units <- units_in(fit, newdata, seen)
  classes_by <- function(table, treatment) {
    classes <- unit_classes(fit, table, draw_ids, treatment)
    if (is.null(table$group)) {
      return(classes)
    }
    take_rows(classes, replace_at(units$index, table$group[table$index], units$count))
  }
  classes <- if (!is.null(seen)) classes_by(seen, "conditional")
  if (!is.null(unseen)) {
    fresh <- classes_by(unseen, "fresh")
    prospects <- tabulate(units$index[!silent], units$count) == 0
    merge <- function(own, fresh) replace(own, prospects, fresh[prospects])
    classes <- if (is.null(seen)) fresh else new_frame(Map(merge, classes, fresh))
  }
  c(units, list(classes = classes))
}

# A vector of `size` that has each of `values` at its place in `index`, and otherwise NA.
replace_at <- function(index, values, size) {
  there <- !is.na(values)
  replace(rep(NA_integer_, size), index[there], values[there])
}

# Every group of `newdata`, also those that the table `seen` has dropped; without ids, every row.
units_in <- function(fit, newdata, seen) {
  group <- fit$recipe$group
  if (is.null(group) || !has_columns(newdata, list(group), fit)) {
    return(list(index = seq_len(nrow(newdata)), count = nrow(newdata)))
  }
  if (!is.null(seen) && !anyNA(seen$index)) {
    return(list(index = seen$group[seen$index], count = length(seen$ids), ids = seen$ids))
  }
  values <- group_ids(fit, newdata)
  ids <- sort(unique(values))
  list(index = match(values, ids), count = length(ids), ids = ids)
}

group_ids <- function(fit, newdata) {
  group <- fit$recipe$group
  columns <- new_columns(newdata, list(group), fit)
  evaluate_column(group, columns, formula_env(fit$arguments$captured))
}

# Among several responses, an absent column is one of missing cells.
with_all_responses <- function(newdata, fit) {
  wanted <- columns_used(fit$recipe$responses, fit)
  absent <- setdiff(wanted, names(newdata))
  if (ncol(fit$table$y) > 1 && length(absent) %in% seq_len(length(wanted) - 1)) {
    note("{.arg newdata} lacks {.field {absent}}, so the other responses tell the class.")
    newdata[absent] <- NA
  }
  newdata
}

# Which rows have no response. A binomial's trials alone are none.
lacks_response <- function(fit, newdata) {
  responses <- fit$recipe$responses[if (ncol(fit$table$y) == 1) 1 else TRUE]
  if (!has_columns(newdata, responses, fit)) {
    return(rep(TRUE, nrow(newdata)))
  }
  env <- formula_env(fit$arguments$captured)
  values <- replay_variables(responses, new_columns(newdata, responses, fit), fit$arguments, env)
  Reduce(`&`, lapply(split_responses(values)[seq_len(ncol(fit$table$y))], is.na))
}

# A table that reads from `newdata` only what tells the class beforehand. For the other parts, which
# the core needs but will not use, a fitted row stands in.
prospect_table <- function(fit, newdata) {
  recipe <- fit$recipe
  read <- c("mixing", if (has_zero_class(fit)) recipe$gates)
  fit$recipe$parts[!names(recipe$parts) %in% read] <- list(1)
  fit <- keep_terms(fit, vapply(recipe$grouped, function(term) term$part %in% read, TRUE))
  fit$recipe[c("shared", "set")] <- list(NULL)
  table <- table_for(fit, newdata, response = FALSE, trials = 1, labelled = TRUE)
  unread <- c("mean", "dispersion", if (!has_zero_class(fit)) "gates")
  table[unread] <- table_rows(fit$table, rep(1, length(table$frequency)))[unread]
  # Prospects without ids are each a group of their own.
  if (!is.null(table$group) && is.null(table$ids)) {
    table$ids <- seq_len(max(table$group))
  }
  table
}
