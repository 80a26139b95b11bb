# The table that the core reads: the distinct rows with their frequencies, responses and model
# matrices, and for each input row its `index` in the table, or NA. A `recipe` holds what was
# learnt from the fitted data, and makes the same table from new data.

# Collapses equal rows of a list of columns in one pass.
collapse_rows <- function(columns, rows, weights = NULL) {
  codes <- lapply(columns, function(x) {
    if (is.character(x)) {
      x <- match(x, sort(unique(as.vector(x))))
    }
    if (is.logical(x)) as.integer(x) else x
  })
  if (length(codes) == 0) {
    codes <- list(integer(rows))
  }
  supervised(core_collapse, unname(codes), rows, weights, label = "Reading rows", cores = 1)
}

# Distinct rows, sorted so that blocks of them share their zeros, their holes and their factor
# levels. `units` holds any `group` and any `known` class of each row.
distinct_rows <- function(responses, covariates, units, weights, recipe) {
  if (!is.null(units$set)) {
    return(choice_rows(responses, covariates, units, recipe))
  }
  rows <- nrow(covariates)
  discrete <- !vapply(covariates, is.double, TRUE)
  zero <- if (recipe$zeros != "none" && length(covariates) > 0 && is.numeric(responses[[1]])) {
    responses[[1]] == 0
  }
  holes <- hole_patterns(responses, recipe)
  keys <- list(units$group, if (anyNA(weights)) is.na(weights), zero, holes, units$known)
  keys <- c(Filter(Negate(is.null), keys), covariates[discrete], responses, covariates[!discrete])
  distinct <- collapse_rows(keys, rows, weights)
  first <- distinct$first
  c(
    distinct,
    list(
      responses = lapply(responses, take, first),
      covariates = take_rows(covariates, first),
      group = units$group[first],
      known = units$known[first]
    )
  )
}

keep_distinct <- function(distinct, keep) {
  if (all(keep)) {
    return(distinct)
  }
  list(
    index = ifelse(keep, cumsum(keep), NA_integer_)[distinct$index],
    first = distinct$first[keep],
    frequency = distinct$frequency[keep],
    responses = lapply(distinct$responses, take, keep),
    covariates = take_rows(distinct$covariates, which(keep)),
    group = distinct$group[keep],
    known = distinct$known[keep],
    set = distinct[["set"]][keep],
    set_keys = distinct$set_keys
  )
}

# `rows` are the numbers of the distinct rows in the user's data. With `k`, a model that will have
# too many parameters is refused before its matrices are made.
finish_table <- function(distinct, rows, recipe, k = 1) {
  covariates <- distinct$covariates
  for (name in names(covariates)[!is_level_column(names(covariates))]) {
    covariates[[name]] <- checked_covariate(covariates[[name]], name, rows, recipe$factors[[name]])
  }
  copies <- ifelse(names(recipe$parts) %in% recipe$gates, 1, k)
  of_part <- function(rhs, part, copies) {
    part_matrix(rhs, part, covariates, recipe, copies, if (part == "mean") recipe$shared)
  }
  parts <- Map(of_part, recipe$parts, names(recipe$parts), copies)
  for (term in recipe$grouped) {
    parts[[term$part]]$grouped <- TRUE
  }
  table <- list(
    index = distinct$index,
    first = distinct$first,
    frequency = distinct$frequency,
    mean = parts$mean,
    dispersion = parts$dispersion %||% list(),
    mixing = parts$mixing %||% list(),
    gates = lapply(recipe$gates, function(gate) parts[[gate]] %||% list())
  )
  if (length(recipe$grouped) > 0) {
    table <- c(table, groupings_of(covariates, recipe))
  }
  if (!is.null(distinct$group)) {
    table$ids <- sort(unique(distinct$group))
    table$group <- match(distinct$group, table$ids)
    check_constant_in_groups(table, covariates, recipe)
  }
  if (!is.null(recipe$known)) {
    table$known <- known_classes(distinct$known %||% rep(NA, length(rows)), table, recipe)
  }
  if (length(distinct$responses) > 0) {
    table <- c(table, response_matrix(distinct$responses, rows, recipe))
  }
  table$set <- distinct[["set"]]
  if (!is.null(table$set) && !isTRUE(recipe$unanswered)) {
    check_one_choice(table, distinct$set_keys)
  }
  table
}

checked_covariate <- function(x, name, rows, factor) {
  if (!is.null(factor)) {
    return(apply_levels(x, name, factor$levels))
  }
  if (is.character(x) || is.factor(x)) {
    refuse_text(x, name, rows)
  }
  # `model.matrix()` would take TRUE and FALSE for levels.
  x <- if (is.logical(x)) x + 0 else unclass(x)
  worst <- if (is.matrix(x)) rowSums(x) else x
  bad <- !is.finite(worst) | abs(worst) > 1e100
  if (is_offset(name)) {
    advice <- "An exposure must be above 0. A row with no exposure says nothing: leave it out."
    refuse_row(bad, name, worst, rows, "must be finite", advice)
  }
  refuse_row(
    bad,
    name,
    ifelse(worst == -Inf, "-Inf or NaN", worst),
    rows,
    "must be a finite number"
  )
  x
}

part_matrix <- function(rhs, part, covariates, recipe, copies = 1, shared = NULL) {
  if (identical(rhs, 1)) {
    return(list(x = matrix(1, nrow(covariates), 1, dimnames = list(NULL, "Intercept"))))
  }
  factors <- recipe$factors
  of_choices <- part == "mean" && !is.null(recipe$set)
  if (of_choices) {
    rhs <- with_set_constants(rhs, recipe$constants)
  }
  terms <- parsed_terms(formula_of(rhs))
  names <- names(term_variables(terms))
  offsets <- names[attr(terms, "offset")]
  if (shares_intercept(shared, terms, factors)) {
    attr(terms, "intercept") <- 1L
  }
  frame <- structure(covariates[names], terms = terms)
  contrasts <- lapply(factors[intersect(names, names(factors))], `[[`, "contrasts")
  check_design_size(frame, terms, copies)
  x <- stats::model.matrix(terms, frame, if (length(contrasts) > 0) contrasts)
  columns <- gsub("`", "", sub("^\\(Intercept\\)$", "Intercept", colnames(x)), fixed = TRUE)
  common <- if (!is.null(shared)) shared_columns(x, shared, terms)
  kept <- if (of_choices) varying_columns(x, terms, recipe$constants)
  attributes(x) <- list(dim = dim(x), dimnames = list(NULL, columns))
  if (of_choices) {
    x <- x[, kept, drop = FALSE]
    common <- common[kept]
  }
  list(
    x = if (any(common)) x[, order(common), drop = FALSE] else x,
    offset = if (length(offsets) > 0) as.double(Reduce(`+`, frame[offsets])),
    shared = if (any(common)) sum(common)
  )
}

# Whether a part of the table has an intercept of its own and nothing else.
is_plain <- function(part) {
  identical(colnames(part$x), "Intercept") && is.null(c(part$shared, part$grouped))
}

# A part with a weight per unit has no model matrix at all.
has_covariates <- function(part) !is.null(part$x) && !is_plain(part)

check_constant_in_groups <- function(table, covariates, recipe) {
  leader <- match(table$group, table$group)
  for (part in intersect(c("mixing", if (recipe$per_group) "zi"), names(recipe$parts))) {
    grouped <- Filter(function(term) term$part == part, recipe$grouped)
    for (name in needed_variables(list(parts = recipe$parts[part], grouped = grouped))) {
      x <- covariates[[name]]
      x <- as.matrix(if (is_level_column(name)) match(x, x) else unclass(x))
      name <- sub("^\\| ", "", name)
      varies <- which(rowSums(abs(x - x[leader, ]) > 1e-10 * abs(x)) > 0)
      if (length(varies) > 0) {
        id <- as.character(table$ids[table$group[varies[1]]])
        refuse(c(
          "{.field {name}} is in {.arg {part}}, so it must be constant within each group, but it
           varies where {.field {deparse1(recipe$group %||% recipe$set)}} is {.val {id}}.",
          i = "Use one value per group, such as its mean."
        ))
      }
    }
  }
}

# Some rows of a table, without its index.
table_rows <- function(table, rows) {
  part <- function(part) {
    lapply(Filter(Negate(is.null), list(x = part$x, offset = part$offset)), take, rows)
  }
  list(
    frequency = table$frequency[rows],
    y = take(table$y, rows),
    trials = table$trials[rows],
    group = table$group[rows],
    set = table$set[rows],
    known = table$known[rows],
    mean = part(table$mean),
    dispersion = part(table$dispersion),
    mixing = part(table$mixing),
    gates = lapply(table$gates, part),
    bars = lapply(table$bars, lapply, take, rows)
  )
}

stack_tables <- function(a, b) {
  if (is.list(a)) Map(stack_tables, a, b[names(a) %||% seq_along(a)]) else stack_values(a, b)
}
