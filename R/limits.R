# The limits that `?mazeru_limits` states, and the checks of sizes against them.

limits <- list(
  components = 30,
  parameters = 1000,
  levels = 100,
  effects = 5e6,
  stored_effects = 2500,
  listed_effects = 2000,
  held_effects = 2e7,
  topics = 1000,
  purchases = 2e8,
  chains = 64,
  cores = 1024,
  iterations = 1e5,
  steps = 10000,
  cells = 5e8
)

check_result_size <- function(..., arg = "ndraws") {
  check_cells(
    prod(...),
    "The result",
    paste0("Use {.arg ", arg, "} for fewer draws, or {.arg newdata} for fewer rows.")
  )
}

check_psis_size <- function(fit, rows) {
  check_cells(
    prod(draw_count(fit), length(rows)),
    "The importance weights",
    "Fit a sample of the rows, or use {.fn loo} with {.code save_psis = FALSE}."
  )
}

# Refuses a result of more numbers than the limit, before any memory is asked for.
check_cells <- function(cells, what, advice) {
  if (cells > limits$cells) {
    refuse(c(
      "{what} would hold {with_commas(cells)} numbers ({signif(cells * 8e-9, 2)} GB);
       the limit is {with_commas(limits$cells)}.",
      i = advice
    ))
  }
}

# `copies` is how many components have coefficients of their own for these terms.
check_design_size <- function(frame, terms, copies) {
  widths <- vapply(frame, function(x) if (is.factor(x)) nlevels(x) else NCOL(x), 0)
  if (length(attr(terms, "factors")) == 0) {
    return(invisible())
  }
  sizes <- apply(attr(terms, "factors") > 0, 2, function(used) prod(widths[used]))
  largest <- names(which.max(sizes))
  if (copies * max(sizes) > limits$parameters) {
    refuse(c(
      "{.field {largest}} needs {with_commas(copies * max(sizes))} coefficients; the limit is
       {with_commas(limits$parameters)}.",
      i = "If it identifies customers, write {.code (1 | {largest})} or
       {.code group = ~{largest}}. Otherwise merge its rare levels."
    ))
  }
  check_cells(
    sum(sizes) * nrow(frame),
    "The model matrix",
    "Use fewer covariates, or merge rare levels."
  )
}

# Each response and each column has a parameter, which is known before the model is laid out.
least_parameter_count <- function(table) {
  parts <- c(list(table$mean, table$dispersion), table$gates)
  columns <- vapply(parts, function(part) length(colnames(part$x)), 0)
  max(ncol(table$y), sum(columns), NCOL(table$mixing$x))
}

check_parameter_count <- function(count, qualifier = "") {
  if (count > limits$parameters) {
    refuse(c(
      "This model has {qualifier}{with_commas(count)} parameters; the limit is
       {with_commas(limits$parameters)}.",
      i = "Use fewer covariates, levels, responses or components."
    ))
  }
}

check_draws_size <- function(spec, sampling) {
  # The sampler holds several copies of the draws while it labels them.
  check_cells(
    8 * (nrow(spec$variables) + 10) * sampling$chains * sampling$iter_sampling,
    "The sampler",
    "Lower {.arg iter_sampling} or {.arg chains}; {.arg steps_per_draw} buys precision without
     memory."
  )
}

check_effects_size <- function(shapes, sampling) {
  if (sum(shapes$size) > limits$effects) {
    refuse(c(
      "This model has {with_commas(sum(shapes$size))} effects; the limit is
       {with_commas(limits$effects)}.",
      i = "Use fewer levels, slopes or components, or put the term in {.arg shared}."
    ))
  }
  check_cells(
    4 * sum(shapes$size[stored_terms(shapes)]) * sampling$chains * sampling$iter_sampling,
    "The sampler",
    "Lower {.arg iter_sampling} or {.arg chains}."
  )
}
