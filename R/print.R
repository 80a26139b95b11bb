#' @rdname summary.mazeru_fit
#' @export
print.mazeru_mixture <- function(x, digits = 3, max_rows = 50, ...) {
  check_fit(x)
  say(model_title(x))
  writeLines(paste0("  ", model_equations(x)))
  for (remark in model_remarks(x)) {
    say(remark)
  }
  cat("\n")
  shown <- utils::head(parameter_summary(x), check_whole(max_rows))
  print_estimates(shown, digits)
  hidden <- nrow(parameter_summary(x)) - nrow(shown)
  if (hidden > 0) {
    say("... and ", hidden, " more variables: see summary().")
  }
  cat("\n")
  if (max(x$modes) > 1) {
    print_modes(x, shown$variable, digits)
  }
  if (x$spare) {
    say(spare_advice(x))
  }
  for (advice in conflict_advice(x)) {
    say(advice)
  }
  print_sampling(x)
  print_convergence(x)
  invisible(x)
}

# Enough digits to show `digits` of the value, and to tell apart values one `sd` apart.
format_estimates <- function(x, sd, digits) {
  needed <- ceiling(log10(abs(x) / sd)) + 1
  needed[!is.finite(needed)] <- 0
  unlist(Map(
    function(x, digits) {
      fixed <- is.finite(x) && (x == 0 || abs(log10(abs(x))) < 5 + 4 * (abs(x) > 1))
      sub(
        "\\.$",
        "",
        formatC(x, digits = digits - !fixed, format = if (fixed) "fg" else "e", flag = "#")
      )
    },
    x,
    pmin(pmax(digits, needed), 12)
  ))
}

print_table <- function(columns, names) {
  print(
    matrix(unlist(columns), length(names), dimnames = list(names, names(columns))),
    quote = FALSE,
    right = TRUE
  )
}

print_estimates <- function(summary, digits) {
  digits <- check_whole(digits, max = 15)
  print_table(
    c(
      lapply(summary[c("mean", "sd", "q5", "q95")], format_estimates, summary$sd, digits),
      list(rhat = sprintf("%.2f", summary$rhat)),
      lapply(summary[c("ess_bulk", "ess_tail")], sprintf, fmt = "%.0f")
    ),
    summary$variable
  )
}

print_modes <- function(fit, variables, digits, most = 6) {
  shares <- tabulate(fit$modes) / length(fit$modes)
  say(
    "The posterior has ",
    length(shares),
    " distinct modes: different explanations of the data. ",
    "A mean across them describes none, so here are the means within ",
    if (length(shares) > most) paste("the largest", most) else "each",
    "."
  )
  shares <- utils::head(shares, most)
  means <- rowsum(as.matrix(fit, variable = variables), fit$modes) / tabulate(fit$modes)
  columns <- lapply(seq_along(shares), function(mode) {
    c(sprintf("%.0f%%", 100 * shares[mode]), format_estimates(means[mode, ], Inf, digits))
  })
  print_table(
    stats::setNames(columns, paste("mode", seq_along(shares))),
    c("share of posterior", variables)
  )
  cat("\n")
}

print_sampling <- function(fit, step = "step") {
  sampling <- fit$sampling
  say(
    counted(sampling$chains, "chain"),
    " of ",
    counted(sampling$iter_sampling, "draw"),
    " after ",
    with_commas(sampling$iter_warmup),
    " of warm-up, ",
    counted(sampling$steps_per_draw, step),
    " per draw, seed ",
    sampling$seed,
    ".",
    if (isTRUE(sampling$discarded_runs > 0)) {
      paste0(" Before it, ", counted(sampling$discarded_runs, "run"), " mixed too slowly to keep.")
    },
    if (isTRUE(sampling$extension > 1)) {
      longer <- sampling$extension
      sprintf(" The run mixed slowly, and was made %.1f times as long as planned.", longer)
    }
  )
}
