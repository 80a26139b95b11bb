# What R knows of the families and the zero parts. The core describes each family, and what it
# does not describe follows from the family's support.
#   zeros: the zero parts that can stand before it
#   several: whether it takes several responses
#   linear: a response on about the scale of the linear predictor
#   rare: corrects the mean of `linear` where events are too rare for single rows to show their rate
#   steady: a response on a scale where its variance is sigma^2, or 1 / the dispersion
support_row <- function(
  linear,
  zeros = character(),
  several = FALSE,
  rare = function(mean, ...) mean,
  steady = linear
) {
  as.list(environment())
}

log_odds <- function(y, trials) log((y + 0.5) / (trials - y + 0.5))

supports <- list(
  count = support_row(
    function(y, trials) log(y + 0.5),
    c("inflated", "hurdle"),
    several = TRUE,
    rare = function(mean, y, frequency, trials, offset) {
      min(mean, log(sum(y * frequency) + 0.5) - log_sum_exp(log(frequency) + offset))
    }
  ),
  successes = support_row(
    log_odds,
    c("inflated", "hurdle"),
    rare = function(mean, y, frequency, trials, offset) {
      pooled <- log_odds(sum(y * frequency), sum(trials * frequency)) - mean(offset)
      if (abs(pooled) > abs(mean)) pooled else mean
    }
  ),
  real = support_row(function(y, trials) y, several = TRUE),
  positive = support_row(function(y, trials) log(y), "hurdle"),
  proportion = support_row(
    function(y, trials) stats::qlogis(y),
    c("hurdle", "zero_one"),
    steady = function(y, trials) 2 * asin(sqrt(y))
  ),
  category = support_row(NULL, several = TRUE)
)

# Each family has those fields, and:
#   location, dispersion: the names of its parameters
#   link: that of the location
#   cut: where the core cuts the dispersion off, with the rounding error's deviation as `%s`
family_row <- function(described) {
  parameters <- list(
    location = described$parameters[1],
    dispersion = if (length(described$parameters) > 1) described$parameters[2],
    link = described$links[1]
  )
  c(described[c("title", "support", "cut")], parameters, supports[[described$support]])
}

answers_family <- list(
  title = "categorical",
  support = "category",
  parameters = "prob",
  links = "identity",
  cut = ""
)

# The core is not loaded yet when this file is read.
delayedAssign("families", lapply(c(core_families(), list(categorical = answers_family)), family_row))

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
