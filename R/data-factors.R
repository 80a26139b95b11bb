# Categorical covariates: learns their levels from the fitted data, and applies them to any data.

# The levels and contrasts of each categorical covariate, or NULL if there is none.
learn_factors <- function(covariates, variables, rows, used) {
  factors <- NULL
  names <- names(covariates)
  for (name in names[!is_offset(names) & !is_level_column(names)]) {
    x <- covariates[[name]]
    if (has_levels(x)) {
      if (is.name(variables[[name]])) {
        check_numbers_as_text(x, name, rows)
      }
      factors[[name]] <- learn_levels(x, name, used)
    }
  }
  factors
}

has_levels <- function(x) NCOL(x) == 1 && (is.factor(x) || is.character(x) || is.logical(x))

# Text that is almost all numbers was meant as numbers, and would become a huge factor.
check_numbers_as_text <- function(x, name, rows) {
  values <- iconv(unique(as.character(x[!is.na(x)])), sub = "?")
  whole <- grepl("^-?[0-9]+$", values)
  numeric <- grepl("^[-+]?[^[:alnum:]]{0,3}[0-9][0-9,. ]*%?$", values)
  if (sum(numeric) > 5 && mean(numeric) >= 0.75 && !all(whole) && !(is.factor(x) && all(numeric))) {
    refuse_text(x, name, rows, "If its values are categories, write {.code factor({name})}.")
  }
}

# The levels that the fit will know: those in use, with any contrasts that the user set.
learn_levels <- function(x, name, used) {
  levels <- if (is.factor(x)) levels(droplevels(x[used])) else sort(unique(x[used]))
  if (is.logical(x)) {
    levels <- c("FALSE", "TRUE")
  }
  note_lookalikes(levels, name)
  if (length(levels) < 2) {
    refuse("{.field {name}} has the one level {.val {levels}}, so leave it out of the formula.")
  }
  contrasts <- attr(x, "contrasts") %||% getOption("contrasts")[[1 + is.ordered(x)]]
  if (is.matrix(contrasts) && nrow(contrasts) != length(levels)) {
    same <- function(kind) {
      isTRUE(all.equal(c(contrasts), c(get(kind, asNamespace("stats"))(nlevels(x)))))
    }
    contrasts <- Find(same, paste0("contr.", c("sum", "helmert", "poly", "treatment"))) %||%
      contrasts[levels(x) %in% levels, , drop = FALSE]
  }
  list(levels = levels, contrasts = contrasts)
}

# "Light", "light." and a full-width spelling are three levels to R, and usually one to the user.
# They are not merged, since case can be meant.
note_lookalikes <- function(values, name) {
  if (is.factor(values)) {
    values <- levels(values)
  }
  values <- if (is.character(values)) values[utf8::utf8_valid(values)] else character()
  if (length(values) < 2) {
    return(invisible())
  }
  keys <- sub("[.]$", "", utf8::utf8_normalize(values, map_case = TRUE, map_compat = TRUE))
  alike <- values[keys %in% keys[duplicated(keys)]]
  if (length(alike) > 0) {
    note(c(
      "{.field {name}} has values that differ only in case, width or a full stop:
       {.val {utils::head(alike, 6)}}.",
      i = "They count as different. If they mean the same, spell them alike."
    ))
  }
}

# A row of weight 0 may hold a level that no other row has, and that the fit so cannot predict.
has_known_levels <- function(distinct, recipe) {
  covariates <- lapply(names(recipe$factors), function(name) {
    as.character(distinct$covariates[[name]]) %in% recipe$factors[[name]]$levels
  })
  answers <- lapply(seq_along(recipe$answers), function(j) {
    is.null(recipe$answers[[j]]) | distinct$responses[[j]] %in% c(recipe$answers[[j]], NA)
  })
  labels <- if (!is.null(distinct$known)) list(label_text(distinct$known) %in% c(recipe$labels, NA))
  Reduce(`&`, c(covariates, answers, labels), TRUE)
}

# `x` as a factor with the fit's levels. An unseen level is an error.
apply_levels <- function(x, name, levels) {
  codes <- match(as.character(x), levels)
  unseen <- unique(as.character(x)[is.na(codes) & !is.na(x)])
  if (length(unseen) > 0) {
    refuse(c(
      "{.field {name}} has {cli::qty(length(unseen))}{?a level/levels} that the fit has not seen:
       {.val {utils::head(unseen, 10)}}.",
      i = "The fit knows {.val {utils::head(levels, 20)}}."
    ))
  }
  structure(codes, levels = levels, class = "factor")
}
