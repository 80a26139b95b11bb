# Checks of single arguments. Each returns the value, cleaned.

is_string <- function(x) is.character(x) && length(x) == 1

check_whole <- function(x, min = 1, max = .Machine$integer.max, arg = deparse1(substitute(x))) {
  n <- without_residue(x)
  if (!(is.numeric(n) && length(n) == 1 && isTRUE(n >= min & n <= max & n == round(n)))) {
    refuse("{.arg {arg}} must be one whole number from {min} to {with_commas(max)}.")
  }
  as.integer(n)
}

check_indices <- function(x, max, arg = deparse1(substitute(x))) {
  if (!is.numeric(x) || length(x) == 0 || !all(x %in% seq_len(max))) {
    refuse("{.arg {arg}} must be whole numbers from 1 to {max}.")
  }
  as.integer(x)
}

check_flag <- function(x, arg = deparse1(substitute(x))) {
  if (!isTRUE(x) && !isFALSE(x)) {
    refuse("{.arg {arg}} must be TRUE or FALSE.")
  }
  isTRUE(x)
}

check_choice <- function(x, choices, arg = deparse1(substitute(x))) {
  if (!(is_string(x) && x %in% choices)) {
    refuse("{.arg {arg}} must be one of {.val {choices}}.")
  }
  x
}

check_probability <- function(x, arg = deparse1(substitute(x))) {
  if (!(is.numeric(x) && length(x) == 1 && isTRUE(x > 0 & x < 1))) {
    refuse("{.arg {arg}} must be one number between 0 and 1.")
  }
  x
}

check_no_dots <- function(...) check_no_others(...names() %||% character(...length()))

# Refuses the arguments with the `given` names.
check_no_others <- function(given) {
  if (length(given) == 0) {
    return(invisible())
  }
  given[is.na(given) | given == ""] <- "(unnamed)"
  refuse(c(
    "{.arg ...} must be empty; unknown argument{?s}: {.arg {given}}.",
    argument_advice(given) %||%
      c(i = "Check the spelling, and write the names of later arguments in full.")
  ))
}

sampling_arguments <- c(
  "chains",
  "iter_warmup",
  "iter_sampling",
  "steps_per_draw",
  "seed",
  "cores",
  "parallel_chains"
)

# NULL leaves a choice to the sampler.
sampling_settings <- function(arguments) {
  if (!is.null(arguments$cores) && !is.null(arguments$parallel_chains)) {
    refuse("{.arg cores} and {.arg parallel_chains} mean the same: give only one.")
  }
  optional <- function(name, min, max) {
    if (!is.null(arguments[[name]])) check_whole(arguments[[name]], min, max, name)
  }
  list(
    chains = check_whole(arguments$chains, max = limits$chains, arg = "chains"),
    iter_warmup = optional("iter_warmup", 0, limits$iterations),
    iter_sampling = optional("iter_sampling", 1, limits$iterations),
    steps_per_draw = optional("steps_per_draw", 1, limits$steps),
    seed = check_seed(arguments$seed %||% random_seed()),
    cores = check_cores(arguments$cores %||% arguments$parallel_chains)
  )
}

check_cores <- function(cores = NULL) {
  cores <- cores %||% getOption("mc.cores") %||% available_cores()
  check_whole(cores, max = limits$cores)
}

# Remembered, because asking takes longer than a small fit.
available_cores <- local({
  cores <- NULL
  function() cores <<- cores %||% parallelly::availableCores()
})

check_seed <- function(seed) check_whole(seed, min = -.Machine$integer.max)

# From R's generator, so that `set.seed()` governs the core too.
random_seed <- function() sample.int(.Machine$integer.max, 1)
