# Reads purchases, in any of their forms, into one: a customer, an item and a count per input row.

# The item and the customer that a formula names.
purchase_variables <- function(formula) {
  customer <- formula[[3]]
  if (!is_one_column(customer) || identical(customer, quote(.))) {
    refuse("The formula must name one column on each side, as in {.code item ~ customer}.")
  }
  check_left_side(formula[[2]])
  list(item = formula[[2]], customer = customer)
}

frame_purchases <- function(variables, columns, weights, env, na_action = "exclude") {
  names <- vapply(variables, deparse1, "")
  values <- evaluate_variables(stats::setNames(variables, names), columns, env)
  missing <- lapply(Filter(anyNA, c(values, list(weights = weights))), is.na)
  keep <- is_complete(missing, nrow(columns))
  missing <- missing[unique(names(missing))]
  check_missing(missing, keep, seq_along(keep), na_action)
  note_dropped(sum(!keep), missing)
  code <- function(x, name) {
    if (is.matrix(x)) {
      refuse("{.field {name}} must be one column of ids.")
    }
    if (is.double(x)) {
      refuse_row(is.infinite(x), name, x, seq_along(x), "must hold ids")
    }
    ids <- id_levels(x[keep])
    note_lookalikes(ids, name)
    list(ids = ids, codes = replace(match(x, ids), !keep, NA))
  }
  item <- code(values[[1]], names[[1]])
  customer <- code(values[[2]], names[[2]])
  list(
    customers = customer$ids,
    items = item$ids,
    customer = customer$codes,
    item = item$codes,
    weights = weights,
    names = names,
    named = TRUE
  )
}

# Renumbers the items by a catalogue; those outside it become NA, and are listed as `unknown`.
recode_items <- function(purchases, catalogue) {
  # Unnamed columns are the catalogue's items in order.
  if (!purchases$named && length(purchases$items) == length(catalogue)) {
    purchases$items <- catalogue
  }
  places <- match_ids(purchases$items, catalogue)
  purchases$unknown <- purchases$items[intersect(which(is.na(places)), purchases$item)]
  purchases$item <- places[purchases$item]
  purchases$items <- catalogue
  purchases
}

# The distinct pairs that the core reads, and each input row's `index` among them.
pair_table <- function(purchases) {
  rows <- which(!is.na(purchases$customer) & !is.na(purchases$item))
  index <- rep(NA_integer_, length(purchases$item))
  table <- list(index = index, customer = integer(), item = integer(), frequency = numeric())
  if (length(rows) > 0) {
    pairs <- list(purchases$customer[rows], purchases$item[rows])
    distinct <- collapse_rows(pairs, length(rows), purchases$weights[rows])
    table <- list(
      index = replace(index, rows, distinct$index),
      customer = pairs[[1]][distinct$first],
      item = pairs[[2]][distinct$first],
      frequency = distinct$frequency
    )
  }
  if (sum(table$frequency) > limits$purchases) {
    refuse(c(
      "There are {with_commas(sum(table$frequency))} purchases; the limit is
       {with_commas(limits$purchases)}.",
      i = "Fit a sample of the customers, and {.fn predict} the others."
    ))
  }
  c(table, customers = length(purchases$customers))
}

# The `purchases` that a fit's or a user's arguments hold, and their `table`. The `arguments` come
# back with their own copy of the data.
read_purchases <- function(arguments) {
  arguments <- detach_purchases(arguments)
  purchases <- arguments$cells %||%
    frame_purchases(
      purchase_variables(arguments$formula),
      arguments$data,
      arguments$weights,
      formula_env(arguments$captured),
      arguments$na_action
    )
  purchases <- apply_catalogue(purchases, arguments$items)
  table <- pair_table(purchases)
  if (sum(table$frequency) == 0) {
    refuse("There are no purchases: every count is 0.")
  }
  list(arguments = arguments, purchases = purchases, table = table)
}

# Keeps a matrix as its `cells`, and a formula with the columns that it uses.
detach_purchases <- function(arguments) {
  if (!inherits(arguments$formula, "formula")) {
    if (!is.null(arguments$weights) || !is.null(arguments$subset)) {
      refuse(
        "A matrix holds its own counts, and takes no {.arg weights} or {.arg subset}: index it
         instead."
      )
    }
    if (is.null(arguments$cells) && !is.null(arguments$data)) {
      refuse("A matrix holds its own counts, and takes no {.arg data}.")
    }
    cells <- arguments$cells %||% matrix_purchases(arguments$formula)
    arguments[c("formula", "data")] <- NULL
    arguments$cells <- cells
    return(arguments)
  }
  variables <- purchase_variables(arguments$formula)
  formulas <- lapply(variables, formula_of, env = environment(arguments$formula))
  captured <- capture(
    list(response = formulas$item, customer = formulas$customer),
    check_data(arguments$data)
  )
  arguments$formula <- formula_of(captured$formulas$customer[[2]], captured$formulas$response[[2]])
  keep_captured(arguments, captured)
}

# Gathers `formula`, `data`, `weights` and `subset` from the frame of a user's call.
purchase_arguments <- function(frame) {
  arguments <- list(
    formula = check_purchase_formula(if (is_given("formula", frame)) frame$formula),
    data = check_data(frame$data),
    items = frame$items,
    na_action = "exclude"
  )
  look_up_rows(arguments, row_arguments(frame))
}

check_purchase_formula <- function(formula) {
  if (!is_two_sided(formula) && !is_count_matrix(formula)) {
    refuse(
      "{.arg formula} must be {.code item ~ customer}, or a matrix of counts with a row per
       customer."
    )
  }
  formula
}

apply_catalogue <- function(purchases, items) {
  if (is.null(items)) {
    return(purchases)
  }
  items <- plain_column(items, "items")
  if (length(items) == 0 || anyNA(items) || anyDuplicated(items) > 0) {
    refuse("{.arg items} must list each item of the catalogue once, with none missing.")
  }
  purchases <- recode_items(purchases, items)
  if (length(purchases$unknown) > 0) {
    refuse(
      "{.field {purchases$names[['item']]}} has values that are not in {.arg items}:
            {.val {id_text(utils::head(purchases$unknown, 10))}}."
    )
  }
  purchases
}
