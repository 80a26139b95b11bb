#' @rdname summary.mazeru_fit
#' @export
print.mazeru_mixture <- function(x, digits = 3, max_rows = 50, ...) {
  check_fit(x)
  say(model_title(x))
  if (x$spec$k > 1) {
    say(describe_sizes(x))
  }
  writeLines(paste0("  ", model_equations(x)))
  for (remark in model_remarks(x)) {
    say(remark)
  }
  cat("\n")
  shown <- print_variables(x, check_whole(digits, max = 15), check_whole(max_rows))
  cat("\n")
  if (max(x$modes) > 1) {
    print_modes(x, utils::head(shown, max_rows), digits)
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

# Prints the variables that `max_rows` rows hold, and returns them.
print_variables <- function(fit, digits, max_rows) {
  variables <- cbind(variable_labels(fit), parameter_summary(fit))
  variables <- variables[!variables$implied, ]
  variables <- variables[order(variables$base != "weight"), ]
  own <- !is.na(variables$component) & fit$spec$k > 1
  labels <- list(own = unique(variables$label[own]), common = variables$label[!own])
  # A long table of the classes leaves room for what they share.
  room <- max(max_rows - length(labels$common), ceiling(max_rows / 2))
  shown <- utils::head(c(utils::head(labels$own, room), labels$common), max_rows)
  hidden <- sum(lengths(labels)) - length(shown)
  shown <- variables$label %in% shown
  if (fit$spec$k == 1) {
    print_estimates(variables[shown, ], digits)
  } else {
    print_by_class(variables[shown & own, ], variables[shown & !own, ], class_names(fit), digits)
  }
  if (hidden > 0) {
    say("... and ", counted(hidden, "more row"), ": raise max_rows, or see tidy().")
  }
  variables[shown, ]
}

# A column for each class, and below them the variables that are `common` to all.
print_by_class <- function(own, common, classes, digits) {
  labels <- unique(own$label)
  column <- function(k) {
    rows <- own[own$component == k, ]
    replace(character(length(labels)), match(rows$label, labels), format_cells(rows, digits))
  }
  names <- format(c(labels, common$label))
  headings <- ifelse(classes == seq_along(classes), paste("class", classes), classes)
  columns <- stats::setNames(lapply(seq_along(classes), column), headings)
  print_table(columns, names[seq_along(labels)])
  if (nrow(common) > 0) {
    cells <- list("all classes" = format_cells(common, digits))
    print_table(cells, utils::tail(names, nrow(common)))
  }
  say("Posterior means (sd). tidy() and summary() have intervals and diagnostics.")
}

# Means with their standard deviations. Shares and correlations get like decimals, to be compared.
format_cells <- function(variables, digits) {
  bounded <- !is.na(variables$level) | variables$base %in% c("weight", "rho")
  text <- function(x, others) {
    format(ifelse(bounded, sprintf("%.*f", digits, x), others), justify = "right")
  }
  sd <- variables$sd
  means <- text(variables$mean, format_estimates(variables$mean, sd, digits))
  errors <- trimws(text(sd, format_estimates(sd, Inf, max(1, digits - 1))))
  paste(means, format(sprintf("(%s)", errors)))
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
  print_table(
    c(
      lapply(summary[c("mean", "sd", "q5", "q95")], format_estimates, summary$sd, digits),
      list(rhat = sprintf("%.2f", summary$rhat)),
      lapply(summary[c("ess_bulk", "ess_tail")], sprintf, fmt = "%.0f")
    ),
    summary$label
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
  means <- rowsum(as.matrix(fit, variable = variables$name), fit$modes) / tabulate(fit$modes)
  columns <- lapply(seq_along(shares), function(mode) {
    c(sprintf("%.0f%%", 100 * shares[mode]), format_estimates(means[mode, ], Inf, digits))
  })
  of_class <- paste0(variables$label, ", class ", class_names(fit)[variables$component])
  labels <- ifelse(is.na(variables$component), variables$label, of_class)
  print_table(
    stats::setNames(columns, paste("mode", seq_along(shares))),
    c("share of posterior", labels)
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
