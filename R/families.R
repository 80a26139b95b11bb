# The families, as data. Their densities are in the core.
#   location, dispersion: the names of the parameters
#   support: which responses are possible
#   zeros: the zero parts that the family can stand behind
#   linear: a response on about the scale of the linear predictor
#   steady: a response on a scale where its variance is sigma^2, or 1 / the dispersion
#   cut: where the core cuts the dispersion off, with the rounding error's deviation as `%s`
family_row <- function(
  title,
  location,
  link,
  support,
  linear,
  dispersion = NULL,
  steady = linear,
  cut = NULL,
  zeros = character(),
  several = FALSE
) {
  as.list(environment())
}

log_count <- function(y, trials) log(y + 0.5)
log_amount <- function(y, trials) log(y)

families <- list(
  poisson = family_row(
    "Poisson",
    "lambda",
    "log",
    "count",
    log_count,
    zeros = c("inflated", "hurdle"),
    several = TRUE
  ),
  negbin = family_row(
    "negative binomial",
    "mu",
    "log",
    "count",
    log_count,
    "shape",
    zeros = c("inflated", "hurdle"),
    several = TRUE
  ),
  binomial = family_row(
    "binomial",
    "prob",
    "logit",
    "successes",
    function(y, trials) log((y + 0.5) / (trials - y + 0.5)),
    zeros = c("inflated", "hurdle")
  ),
  gaussian = family_row(
    "Gaussian",
    "mu",
    "identity",
    "real",
    function(y, trials) y,
    "sigma",
    cut = "below at sigma = %s",
    several = TRUE
  ),
  lognormal = family_row(
    "lognormal",
    "mu",
    "identity",
    "positive",
    log_amount,
    "sigma",
    cut = "below at sigma = %s / exp(mu)",
    zeros = "hurdle"
  ),
  gamma = family_row(
    "gamma",
    "mu",
    "log",
    "positive",
    log_amount,
    "shape",
    cut = "above at shape = (mu / %s)^2",
    zeros = "hurdle"
  ),
  beta = family_row(
    "beta",
    "mu",
    "logit",
    "proportion",
    function(y, trials) stats::qlogis(y),
    "phi",
    steady = function(y, trials) 2 * asin(sqrt(y)),
    cut = "above at phi = mu (1 - mu) / %s^2",
    zeros = c("hurdle", "zero_one")
  ),
  categorical = family_row("categorical", "prob", "identity", "category", NULL, several = TRUE)
)

is_discrete <- function(family) family$support %in% c("count", "successes", "category")

# The zero parts: the function that fits each, and its logistic regressions with their meanings.
zero_parts <- list(
  none = list(verb = "fit_mixture", gates = character()),
  inflated = list(verb = "fit_zip", gates = c(zi = "the probability of a structural zero")),
  hurdle = list(verb = "fit_hurdle", gates = c(hu = "the probability of a zero")),
  zero_one = list(
    verb = "fit_zoib",
    gates = c(
      zoi = "the probability of a 0 or a 1",
      coi = "the probability that such a value is 1"
    )
  )
)

gates_of <- function(zeros) names(zero_parts[[zeros]]$gates)

# The name of a family that was given by name, or as one of R's family objects.
family_name <- function(family, zeros) {
  if (is.function(family)) {
    # `gamma` and `beta` without quotes are base R's mathematical functions.
    name <- Filter(function(name) identical(family, get(name, baseenv())), c("gamma", "beta"))
    family <- if (length(name) > 0) name else tryCatch(family(), error = function(e) NULL)
  }
  link <- if (inherits(family, "family")) family$link
  name <- if (is.null(link)) family else family$family
  name <- check_choice(if (is.character(name)) tolower(name), names(families), arg = "family")
  if (!is.null(link) && link != families[[name]]$link) {
    refuse(c(
      "The {name} family is fitted with the {families[[name]]$link} link, not the {link} link.",
      i = "Use {.code family = \"{name}\"}."
    ))
  }
  check_zero_part(name, zeros)
  name
}

check_zero_part <- function(name, zeros) {
  allowed <- families[[name]]$zeros
  if (zeros == "none" || zeros %in% allowed) {
    return(invisible())
  }
  verbs <- vapply(zero_parts[if (length(allowed) > 0) allowed else "none"], `[[`, "", "verb")
  suited <- names(Filter(function(family) zeros %in% family$zeros, families))
  refuse(c(
    "{.fn {zero_parts[[zeros]]$verb}} takes the families {.val {suited}}, not {.val {name}}.",
    i = "For {.val {name}}, use {.fn {verbs}}.",
    i = if (length(allowed) > 0) {
      "Such a family gives no zeros itself, so every zero is a hurdle's."
    },
    i = if (name == "gaussian") {
      "For zeros and positive amounts, use {.fn fit_hurdle} with {.val lognormal}."
    }
  ))
}
