# Covariates on the topics' prevalence: from a formula to the design that the core samples on, and
# from its coefficients to expected shares.

# The formula, or NULL if it has no covariates.
check_prevalence <- function(prevalence) {
  if (is.null(prevalence)) {
    return(NULL)
  }
  if (!is_one_sided(prevalence) || has_dot(prevalence[[2]])) {
    refuse("{.arg prevalence} must be a formula that names covariates, such as {.code ~ party}.")
  }
  terms <- parsed_terms(prevalence)
  barred <- vapply(term_variables(terms), is_call_to, TRUE, c("|", "||"))
  if (any(barred) || attr(terms, "intercept") == 0 || !is.null(attr(terms, "offset"))) {
    refuse("{.arg prevalence} needs its intercept, and takes no offsets or random effects.")
  }
  if (length(attr(terms, "term.labels")) > 0) prevalence
}

# Keeps the covariates of a matrix as `documents`, with a row for each of its rows.
detach_documents <- function(arguments) {
  cells <- arguments$cells
  known <- if (is.null(arguments$data)) {
    c(arguments$documents, cells$docvars)
  } else {
    c(in_document_order(arguments$data, cells$customers), cells$docvars)
  }
  known <- as.list(known)[!duplicated(names(known))]
  known$.row <- seq_along(cells$customers)
  captured <- capture(list(response = formula_of(quote(.row)), x = arguments$prevalence), known)
  arguments$prevalence <- captured$formulas$x
  arguments$documents <- captured$columns
  arguments$captured <- captured[c("constants", "functions")]
  arguments
}

# The rows of `data` for the documents `ids`: by name where it has their names, and else in order.
in_document_order <- function(data, ids) {
  data <- as.data.frame(data)
  if (is.character(ids)) {
    labels <- !vapply(data, is.numeric, TRUE) | grepl("^doc|id$", names(data), ignore.case = TRUE)
    for (column in c(data[labels], Filter(is.character, list(attr(data, "row.names"))))) {
      places <- match_ids(ids, column)
      if (!anyNA(places) && !anyDuplicated(column)) {
        return(data[places, , drop = FALSE])
      }
    }
  }
  if (nrow(data) != length(ids)) {
    refuse(
      "{.arg data} has {nrow(data)} row{?s}, but needs one for each of the matrix's {length(ids)},
       or a column with all their names."
    )
  }
  data
}

# One row of `columns` for each customer who has any, and which `customers` those are.
customer_columns <- function(columns, purchases) {
  leaders <- match(seq_along(purchases$customers), purchases$customer)
  rows <- which(!is.na(purchases$customer))
  for (name in names(columns)) {
    x <- as.matrix(unclass(columns[[name]]))
    own <- x[rows, , drop = FALSE]
    first <- x[leaders[purchases$customer[rows]], , drop = FALSE]
    varies <- rows[rowSums(own != first | is.na(own) != is.na(first), na.rm = TRUE) > 0]
    if (length(varies) > 0) {
      refuse(
        "{.field {name}} is in {.arg prevalence}, so it needs one value for each
         {.field {purchases$names[['customer']]}}, but it varies within
         {.val {id_text(purchases$customers[purchases$customer[varies[1]]])}}."
      )
    }
  }
  customers <- which(!is.na(leaders))
  list(columns = take_rows(columns, leaders[customers]), customers = customers)
}

# The `design` for the core, and the `recipe` that makes it for other documents.
learn_prevalence <- function(arguments, purchases) {
  if (is.null(arguments$prevalence)) {
    return(NULL)
  }
  rhs <- arguments$prevalence[[2]]
  columns <- if (is.null(arguments$cells)) arguments$data else arguments$documents
  columns <- columns[intersect(looked_up(rhs)$values, names(columns))]
  known <- list(columns = columns, customers = seq_along(purchases$customers))
  if (is.null(arguments$cells)) {
    known <- customer_columns(columns, purchases)
  }
  # The part of a fit's arguments that replaying a formula needs.
  context <- list(data = known$columns, captured = arguments$captured)
  env <- formula_env(context$captured)
  variables <- lapply(part_variables(rhs), freeze_variable, context, env)
  covariates <- fitted_variables(variables, context, env)
  check_complete_covariates(covariates, purchases$customers[known$customers])
  factors <- learn_factors(covariates, variables, known$customers, TRUE)
  recipe <- list(rhs = rhs, variables = variables, factors = factors, arguments = context)
  x <- prevalence_matrix(recipe, covariates)
  recipe$basis <- orthonormal_basis(x)
  distinct <- collapse_rows(matrix_columns(x), nrow(x))
  design <- x[distinct$first, , drop = FALSE] %*% recipe$basis
  # A customer with no rows has no covariates, and gets their means.
  group <- rep(nrow(design) + 1L, length(purchases$customers))
  group[known$customers] <- distinct$index
  design <- rbind(design, if (any(group > nrow(design))) 0)
  design[, 1] <- 1
  list(recipe = recipe, design = list(x = design, columns = ncol(design), group = group))
}

check_complete_covariates <- function(covariates, ids) {
  for (name in names(Filter(anyNA, covariates))) {
    refuse(c(
      "{.field {name}} is in {.arg prevalence}, but is missing for
       {.val {id_text(utils::head(ids[!stats::complete.cases(covariates[[name]])], 5))}}.",
      i = "Leave those out, or give them a value or a level of their own."
    ))
  }
}

prevalence_matrix <- function(recipe, covariates) {
  rows <- seq_len(nrow(covariates))
  for (name in names(covariates)) {
    covariates[[name]] <- checked_covariate(covariates[[name]], name, rows, recipe$factors[[name]])
  }
  part_matrix(recipe$rhs, "prevalence", covariates, recipe)$x
}

# The matrix that leaves the intercept of `x`, and makes its other columns orthogonal with a mean
# square of 1. So no prior depends on a covariate's units, and the coefficients mix one by one.
orthonormal_basis <- function(x) {
  centring <- diag(ncol(x))
  centring[1, -1] <- -colMeans(x)[-1]
  parts <- qr(x %*% centring / sqrt(nrow(x)))
  constant <- apply(x, 2, function(column) all(column == column[1])) & seq_len(ncol(x)) > 1
  aliased <- union(which(constant), parts$pivot[-seq_len(parts$rank)])
  if (length(aliased) > 0) {
    refuse(
      "In {.arg prevalence}, {.field {colnames(x)[aliased]}} {?is/are} constant, or
       {?follows/follow} from the terms before: leave {?it/them} out."
    )
  }
  triangle <- qr.R(parts)
  basis <- centring %*% backsolve(triangle * sign(diag(triangle)), diag(ncol(x)))
  `rownames<-`(basis, colnames(x))
}

# The coefficients on the user's columns, from a matrix of the core's, with a row per state.
prevalence_draws <- function(recipe, coefficients, k) {
  columns <- rownames(recipe$basis)
  draws <- matrix(coefficients, ncol = length(columns)) %*% t(recipe$basis)
  names <- sprintf("b_prevalence_%s[%d]", rep(columns, each = k), seq_len(k))
  matrix(draws, nrow(coefficients), dimnames = list(NULL, names))
}

# The core's design for the rows of `newdata`, with NA where a covariate is missing.
new_design <- function(fit, newdata) {
  recipe <- fit$prevalence
  columns <- new_columns(newdata, recipe$variables, recipe["arguments"])
  env <- formula_env(recipe$arguments$captured)
  covariates <- replay_variables(recipe$variables, columns, recipe$arguments, env)
  rows <- which(stats::complete.cases(covariates))
  design <- matrix(NA_real_, nrow(covariates), ncol(recipe$basis))
  if (length(rows) > 0) {
    design[rows, ] <- prevalence_matrix(recipe, take_rows(covariates, rows)) %*% recipe$basis
  }
  design
}

# The core's coefficients for some of the states: an array of topics by columns by states.
core_coefficients <- function(fit, most) {
  states <- length(fit$archive$scales)
  coefficients <- array(
    fit$archive$coefficients,
    c(fit$model$topics, fit$model$design$columns %||% 1, states)
  )
  coefficients[, , spaced(seq_len(states), most), drop = FALSE]
}

# `alpha` in one state, for the rows of a `design`. The bounds are the core's.
alpha_in_state <- function(coefficients, state, design) {
  exp(pmin(pmax(tcrossprod(design, matrix(coefficients[, , state], nrow(coefficients))), -30), 30))
}

# The posterior mean of `alpha`, as a matrix of the rows of a `design` by topics.
mean_alpha <- function(fit, design = matrix(1)) {
  if (!is.null(fit$model$alpha)) {
    return(matrix(fit$model$alpha, 1))
  }
  coefficients <- core_coefficients(fit, if (is.null(fit$prevalence)) Inf else 100)
  total <- 0
  for (state in seq_len(dim(coefficients)[3])) {
    total <- total + alpha_in_state(coefficients, state, design)
  }
  total / dim(coefficients)[3]
}

# `alpha` for the customers among new `purchases`. Those without covariates get the fitted average.
new_alpha <- function(fit, newdata, purchases) {
  if (is.null(fit$prevalence)) {
    return(mean_alpha(fit))
  }
  needed <- names(fit$prevalence$arguments$data)
  design <- matrix(NA_real_, length(purchases$customers), fit$model$design$columns)
  if (all(needed %in% names(purchases$docvars))) {
    design <- new_design(fit, purchases$docvars)
  } else if (!is_count_matrix(newdata) && any(needed %in% names(newdata))) {
    newdata <- as_newdata(newdata, fit)
    columns <- new_frame(required_columns(newdata, needed), nrow(newdata))
    known <- customer_columns(columns, purchases)
    design[known$customers, ] <- new_design(fit, known$columns)
  }
  alpha <- mean_alpha(fit, design)
  unknown <- is.na(alpha[, 1])
  if (any(unknown)) {
    note(
      "{.field {needed}} {?is/are} unknown for {counted(sum(unknown), nouns_of(fit)[['customer']])},
       so the prior there is the average one."
    )
    fitted <- mean_alpha(fit, fit$model$design$x)[fit$model$design$group, , drop = FALSE]
    # A few documents with a huge `alpha` would decide its plain mean.
    average <- colMeans(proportions(fitted, 1)) * stats::median(rowSums(fitted))
    alpha[unknown, ] <- rep(average, each = sum(unknown))
  }
  alpha
}

# The expected shares for each row of a `design`, topic after topic within a row. `average` may turn
# the rows into fewer, in each state.
expected_shares <- function(fit, design, prob, average = identity) {
  coefficients <- core_coefficients(fit, 1000)
  shares <- function(state) t(average(proportions(alpha_in_state(coefficients, state, design), 1)))
  draws <- do.call(rbind, lapply(seq_len(dim(coefficients)[3]), function(state) c(shares(state))))
  c(list(estimate = colMeans(draws)), column_intervals(draws, prob)[c("lower", "upper")])
}

predict_prevalence <- function(fit, newdata, prob) {
  if (is.null(fit$prevalence)) {
    refuse(c(
      "{.code type = \"prevalence\"} needs a fit with {.arg prevalence}.",
      i = "{.fn topic_quality} has each topic's average share."
    ))
  }
  k <- fit$model$topics
  newdata <- as_newdata(docvars_of(newdata) %||% newdata %||% fit$prevalence$arguments$data, fit)
  design <- new_design(fit, newdata)
  lots <- in_lots(which(!is.na(design[, 1])), 1000 * k)
  shares <- matrix(NA_real_, k * nrow(design), 3)
  for (rows in lots) {
    places <- outer(seq_len(k), k * (rows - 1), "+")
    shares[c(places), ] <- unlist(expected_shares(fit, design[rows, , drop = FALSE], prob))
  }
  rows <- rep(seq_len(nrow(design)), each = k)
  covariates <- take_rows(newdata[names(fit$prevalence$arguments$data)], rows)
  estimates <- stats::setNames(matrix_columns(shares), c("estimate", "lower", "upper"))
  topic <- rep(topic_ids(fit), nrow(design))
  columns <- c(list(row = rows), covariates, list(topic = topic), estimates)
  new_frame(columns[!duplicated(names(columns), fromLast = TRUE)])
}
