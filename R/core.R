# The way into the Rust core, and the way back for its errors.

# Raises the failure that a `core_*()` function returned, or passes its value on.
checked <- function(result, interruption = NULL) {
  failure <- if (is.list(result)) result[["mazeru_failure"]]
  if (is.null(failure)) {
    return(result)
  }
  switch(
    failure,
    invalid = refuse("{result$message}"),
    out_of_reach = refuse(
      c(
        "These random effects cannot be integrated out accurately.",
        i = "Compare fits by {.fn loo} or {.fn kfold}."
      ),
      class = "mazeru_out_of_reach"
    ),
    interrupted = if (inherits(interruption, "error")) stop(interruption) else rlang::interrupt(),
    stop("The core of mazeru failed. This is a bug: please report it.", call. = FALSE)
  )
}

# A value that needs the effects integrated out, or NULL if they cannot be.
unless_out_of_reach <- function(value) tryCatch(value, mazeru_out_of_reach = function(e) NULL)

# Calls a long-running `core_*()` function, whose last argument is `run`, with a progress bar
# after the first seconds and with Ctrl-C.
supervised <- function(core_function, ..., label, cores = NULL) {
  frame <- environment()
  started <- proc.time()[["elapsed"]]
  bar <- NULL
  interruption <- NULL
  # The core calls back from a top level of its own, where no handler around the call applies.
  silent <- length(calling_frames(suppressMessages)) > 0
  delay <- if (silent) Inf else getOption("cli.progress_show_after", 1.5)
  show <- function(fraction) {
    # R looks for Ctrl-C while it sleeps.
    Sys.sleep(0.001)
    if (proc.time()[["elapsed"]] - started > delay) {
      first <- is.null(bar)
      if (first) {
        bar <<- cli::cli_progress_bar(label, total = 1000, .envir = frame)
      }
      cli::cli_progress_update(id = bar, set = min(999, fraction * 1000), force = first)
    }
    TRUE
  }
  stop_work <- function(condition) {
    interruption <<- condition
    FALSE
  }
  tick <- function(fraction) tryCatch(show(fraction), interrupt = stop_work, error = stop_work)
  result <- core_function(..., run = list(cores = check_cores(cores), tick = tick))
  checked(result, interruption)
}

# The frames of the running calls to any of these functions, from the outermost in.
calling_frames <- function(...) {
  is_wanted <- function(frame) any(vapply(list(...), identical, TRUE, sys.function(frame)))
  lapply(Filter(is_wanted, seq_len(sys.nframe())), sys.frame)
}

# `supervised()`, on as many cores as the fit was given.
ask_core <- function(fit, core_function, ..., label = "Evaluating draws") {
  cores <- fit$arguments$cores %||% fit$arguments$parallel_chains
  supervised(core_function, ..., label = label, cores = cores)
}
