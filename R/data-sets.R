# Choices: a row for each alternative, in sets from which one was chosen. A table of choices has
# each row's `set`, and keeps a set's rows together. Without a `group`, each set is one.

is_choice <- function(fit) !is.null(fit$recipe$set)

# As `distinct_rows()`, but no two alternatives are merged. `set_keys` tell the sets apart: an id
# need only be unique within a customer.
choice_rows <- function(responses, covariates, units, recipe) {
  customers <- as.list(covariates)[is_level_column(names(covariates))]
  names(customers) <- substring(names(customers), 3)
  keys <- c(stats::setNames(list(units$group), deparse1(recipe$group)), customers)
  keys[[deparse1(recipe$set)]] <- units$set
  keys <- new_frame(Filter(Negate(is.null), keys[!duplicated(names(keys))]))
  sets <- collapse_rows(keys, nrow(keys))
  first <- order(sets$index)
  set <- sets$index[first]
  keys <- take_rows(keys, sets$first)
  list(
    index = order(first),
    first = first,
    frequency = ifelse(is.na(units$set[first]), NA, 1),
    responses = lapply(responses, take, first),
    covariates = take_rows(covariates, first),
    group = units$group[first] %||% set_ids(keys)[set],
    known = units$known[first],
    set = set,
    set_keys = keys
  )
}

set_ids <- function(keys) {
  own <- keys[[length(keys)]]
  if (anyDuplicated(own)) in_order(level_labels(keys)) else own
}

check_one_choice <- function(table, keys) {
  counts <- rowsum(table$y[, 1], table$set)
  wrong <- which(counts != 1)
  if (length(wrong) == 0) {
    return(invisible())
  }
  key <- take_rows(keys, as.integer(rownames(counts)[wrong[1]]))
  set <- toString(paste(names(key), "=", vapply(key, id_text, "")))
  refuse(c(
    "Each set needs exactly one choice, but {.field {colnames(table$y)}} has {counts[wrong[1]]}
     where {set}.",
    i = if (length(wrong) > 1) "{length(wrong)} of the {length(counts)} sets are wrong.",
    i = if (counts[wrong[1]] == 0) "If buying nothing is an option, give it a row in every set.",
    i = if (counts[wrong[1]] > 1) "If customers number their sets alike, add {.code group = ~id}."
  ))
}

# The covariates that are the same for all alternatives of a set, as a customer's income is.
learn_set_constants <- function(distinct, recipe) {
  leader <- match(distinct$set, distinct$set)
  is_constant <- function(x) identical(c(unclass(x)), c(unclass(take(x, leader))))
  constants <- names(Filter(is_constant, distinct$covariates))
  grouped <- Filter(function(term) term$part == "mean", recipe$grouped)
  for (rhs in c(recipe$parts$mean, lapply(grouped, `[[`, "rhs"))) {
    used <- term_incidence(rhs)
    varying <- colSums(used[!rownames(used) %in% constants, , drop = FALSE]) > 0
    idle <- rownames(used)[rowSums(used) > 0 & rowSums(used[, varying, drop = FALSE]) == 0]
    if (length(idle) > 0 || !any(varying)) {
      refuse(c(
        "{.field {c(idle, 'An intercept')[1]}} is the same for all alternatives of a set, so it
         cannot sway a choice.",
        i = "Use what the alternatives differ in, as in {.code chosen ~ price + (brand | id)}.",
        i = "What describes the customer goes in an interaction, as in {.code brand * income}, or
             in {.arg mixing}."
      ))
    }
  }
  constants
}

# Which variables, by row, each term has.
term_incidence <- function(rhs) {
  factors <- attr(parsed_terms(formula_of(rhs)), "factors")
  if (length(factors) == 0) matrix(FALSE, 0, 0) else factors > 0
}

# Only differences within a set count. So the intercept and the `constants` are put in, for R to
# choose the contrasts by, and their columns are then left out.
with_set_constants <- function(rhs, constants) {
  variables <- part_variables(rhs)
  added(c(call("(", rhs), 1, variables[names(variables) %in% constants]))
}

varying_columns <- function(x, terms, constants) {
  used <- attr(terms, "factors") > 0
  c(FALSE, colSums(used[!rownames(used) %in% constants, , drop = FALSE]) > 0)[attr(x, "assign") + 1]
}

# The table whose scales the priors follow: that of the differences within sets.
within_sets <- function(table, recipe) {
  set <- match(table$set, unique(table$set))
  centre <- function(x) x - (rowsum(x, set) / tabulate(set))[set, , drop = FALSE]
  table$mean$x <- centre(table$mean$x)
  for (i in which(vapply(recipe$grouped, function(term) term$part == "mean", TRUE))) {
    table$bars[[i]]$x <- centre(table$bars[[i]]$x)
  }
  table
}
