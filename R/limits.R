limits <- list(
  components = 30,
  parameters = 1000,
  levels = 100,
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
