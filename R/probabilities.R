# The probability of each value of a discrete response.

# The `labels` of the values `at`, or of all, and the `codes` by which the core knows them.
possible_values <- function(fit, resp, at = NULL) {
  family <- family_of(fit, resp)
  if (!is_discrete(family)) {
    refuse("{.code type = \"prob\"} is for counts and categories, not the {family$title} family.")
  }
  levels <- fit$recipe$answers[[resp]]
  if (!is.null(levels)) {
    codes <- as.integer(apply_levels(at %||% levels, "at", as.character(levels)))
    return(list(labels = as.character(levels)[codes], codes = codes - 1))
  }
  if (is.null(at)) {
    largest <- max(fit$table$y[fit$table$frequency > 0, resp], na.rm = TRUE)
    if (largest > 1e4) {
      refuse("The counts go up to {with_commas(largest)}: choose some with {.arg at}.")
    }
    at <- seq(0, largest)
  }
  at <- check_support(without_residue(at), "at", seq_along(at), families$poisson, "none")
  list(labels = id_text(at), codes = at)
}

# A data frame of posterior means, with a column per value.
mean_probabilities <- function(fit, newdata, target, draw_ids, resp, at) {
  resp <- response_number(fit, resp)
  values <- possible_values(fit, resp, at)
  if (length(values$codes) == 0 || anyNA(values$codes)) {
    refuse("{.arg at} must hold some values of the response, with none missing.")
  }
  check_cells(
    prod(NROW(newdata %||% fit$table$index), length(values$codes)),
    "The probabilities",
    "Use {.arg at} for fewer values, or {.arg newdata} for fewer rows."
  )
  # The core takes runs of successive values, and holds a block of rows for each value.
  lots <- split(values$codes, cumsum(c(TRUE, diff(values$codes) != 1) | values$codes %% 128 == 0))
  columns <- lapply(unname(lots), function(codes) {
    reduce_target(
      fit,
      newdata,
      target,
      reduction = "mean",
      draw_ids = draw_ids,
      response = resp,
      first = codes[1],
      count = length(codes)
    )
  })
  new_frame(stats::setNames(do.call(c, columns), values$labels))
}
