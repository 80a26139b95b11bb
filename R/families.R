# What R knows of the families and the zero parts. The core describes each family, and what it
# does not describe follows from the family's support.
#   zeros: the zero parts that can stand before it
#   linear: a response on about the scale of the linear predictor
#   rare: corrects the mean of `linear` where events are too rare for single rows to show their rate
#   steady: a response on a scale where its variance is sigma^2, or 1 / the dispersion
support_row <- function(
  linear,
  zeros = character(),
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
  real = support_row(function(y, trials) y),
  positive = support_row(function(y, trials) log(y), "hurdle"),
  proportion = support_row(
    function(y, trials) stats::qlogis(y),
    c("hurdle", "zero_one"),
    steady = function(y, trials) 2 * asin(sqrt(y))
  ),
  category = support_row(NULL)
)

# Each family has those fields, and:
#   location, dispersion, nu: the names of its parameters
#   per_mean: whether it is the dispersion times the mean that has no units
#   link: that of the location
#   cut: where the core cuts the dispersion off, with the rounding error's deviation as `%s`
family_row <- function(described) {
  parameters <- list(
    location = described$parameters[1],
    dispersion = if (length(described$parameters) > 1) described$parameters[2],
    nu = if (length(described$parameters) > 2) described$parameters[3],
    link = described$links[1]
  )
  c(described[c("title", "support", "cut", "per_mean")], parameters, supports[[described$support]])
}

answers_family <- list(
  title = "categorical",
  support = "category",
  parameters = "prob",
  links = "identity",
  cut = "",
  per_mean = FALSE
)

# The core is not loaded yet when this file is read.
delayedAssign(
  "families",
  lapply(c(core_families(), list(categorical = answers_family)), family_row)
)

is_discrete <- function(family) family$support %in% c("count", "successes", "category")

# The family of each of `count` responses. A recipe names one for all, or one for each.
families_in <- function(recipe, count = length(recipe$family)) {
  families[rep_len(recipe$family, count)]
}

response_families <- function(fit) families_in(fit$recipe, ncol(fit$table$y))

family_of <- function(fit, resp = NULL) response_families(fit)[[response_number(fit, resp)]]

supports_of <- function(families) vapply(families, `[[`, "", "support", USE.NAMES = FALSE)

# Whether two columns of a response are its successes and failures.
has_trials <- function(family) length(family) == 1 && families[[family]]$support == "successes"

# The zero part that a family gets, where it is one of several responses.
zeros_for <- function(family, zeros) if (zeros %in% family$zeros) zeros else "none"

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
