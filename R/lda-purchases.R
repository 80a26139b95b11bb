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
    refuse("There are no {nouns_of(purchases)[['purchase']]}s: every count is 0.")
  }
  list(arguments = arguments, purchases = purchases, table = table)
}

# Keeps a matrix as its `cells`, and a formula with the columns that it uses.
detach_purchases <- function(arguments) {
  if (!inherits(arguments$formula, "formula")) {
    return(detach_matrix(arguments))
  }
  variables <- purchase_variables(arguments$formula)
  formulas <- lapply(variables, formula_of, env = environment(arguments$formula))
  formulas <- list(response = formulas$item, customer = formulas$customer)
  formulas$prevalence <- arguments$prevalence
  captured <- capture(formulas, check_data(arguments$data))
  arguments$formula <- formula_of(captured$formulas$customer[[2]], captured$formulas$response[[2]])
  arguments$prevalence <- captured$formulas$prevalence
  keep_captured(arguments, captured)
}

detach_matrix <- function(arguments) {
  if (!is.null(arguments$weights) || !is.null(arguments$subset)) {
    refuse(
      "A matrix holds its own counts, and takes no {.arg weights} or {.arg subset}: index it
       instead."
    )
  }
  if (!is.null(arguments$data) && is.null(arguments$prevalence)) {
    refuse(c(
      "A matrix holds its own counts, and takes no {.arg data} without {.arg prevalence}.",
      i = "To fit a data frame, give a formula such as {.code item ~ customer}."
    ))
  }
  arguments$cells <- arguments$cells %||% matrix_purchases(arguments$formula)
  if (!is.null(arguments$prevalence)) {
    arguments <- detach_documents(arguments)
  }
  arguments[c("formula", "data")] <- NULL
  arguments
}

# A table of counts that is fitted without its counts gives plausible topics, and wrong ones.
note_unused_counts <- function(data, fit) {
  if (!is.null(fit$arguments$weights) || !is.data.frame(data)) {
    return(invisible())
  }
  distinct <- all(fit$table$frequency == 1)
  holds_counts <- function(name) {
    x <- data[[name]]
    whole <- is.numeric(x) && !is.object(x) && all(x >= 0 & x == round(x), na.rm = TRUE)
    named <- grepl("^(n|counts?|freq|frequency|qty|quantity)$", name, ignore.case = TRUE)
    whole && any(x > 1, na.rm = TRUE) && (named || distinct && mean(x == 1, na.rm = TRUE) > 0.3)
  }
  counts <- Find(holds_counts, setdiff(names(data), names(fit$arguments$data)))
  if (!is.null(counts)) {
    note(c(
      "{.field {counts}} looks like a column of counts, but each row was counted once.",
      i = "To use it, write {.code weights = {counts}}."
    ))
  }
}

# What the output calls the rows, the columns and the things counted.
corpus_nouns <- function(names) {
  shopping <- "item|product|sku|purchase|customer|shopper|basket|buyer|order|person|user"
  text <- "^(word|term|token|feature|lemma|stem)"
  if (any(grepl(shopping, names, ignore.case = TRUE)) && !any(grepl(text, tolower(names)))) {
    c(customer = "customer", item = "item", purchase = "purchase")
  } else {
    c(customer = "document", item = "word", purchase = "token")
  }
}

# `x` is a fit, or purchases.
nouns_of <- function(x) corpus_nouns(x$axes %||% x$arguments$cells$axes %||% x$names)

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
