#' Fit a model of choices
#'
#' The conditional logit: of each set of alternatives one is chosen, with a probability in
#' proportion to the exponential of its utility. With `k > 1` customers fall into latent classes,
#' each with its own coefficients. With a term such as `(price + brand | id)` every customer has
#' their own, which is the hierarchical logit of conjoint analysis. With both, and `group = ~id`, a
#' customer's coefficients come from the normal distribution of their class.
#'
#' @section The formula:
#' Only differences within a set count, so there is no intercept, and a factor's first level has
#' utility 0. What is the same throughout a set, such as income, can act through an interaction,
#' `brand * income`, or on the shares. A set with a missing value is left out whole.
#'
#' @section Reading the fit:
#' Classes are numbered by falling weight. [predict.mazeru_mixture()] gives each alternative's
#' probability, so other prices in `newdata` simulate other market shares: average
#' [posterior_epred.mazeru_mixture()] over the rows of a brand. If `newdata` lacks the column of
#' `set`, the rows of each customer, or else all rows, are one set.
#'
#' [nobs()] counts sets, and [loo.mazeru_fit()] leaves out a set or a whole `group`.
#' [class_profiles()] gives what each class chooses, and `plot()` the coefficients.
#'
#' @inheritParams fit_mixture
#' @param formula A formula such as `chosen ~ price + brand`. The response is 0 or 1, or logical,
#'   and is 1 in exactly one row of each set.
#' @param data A data frame with a row for each alternative. Sets may differ in size.
#' @param set A one-sided formula such as `~trip`: the column that says which rows make a set. Its
#'   values need only be unique within a `group`, or within a level of the random effects.
#' @param mixing A one-sided formula of covariates for the shares.
#' @param group A one-sided formula such as `~id`, or `NULL`. All sets of a group share one class;
#'   without it, each set has its own.
#' @return A fit of class `mazeru_mixture`.
#' @seealso [mazeru_effects]
#' @examples
#' trips <- expand.grid(brand = c("A", "B", "C"), trip = 1:6, id = 1:80)
#' trips$price <- runif(nrow(trips), 1, 3)
#' thrifty <- trips$id <= 50
#' utility <- ifelse(thrifty, -3 * trips$price, 2 * (trips$brand == "C")) - log(rexp(nrow(trips)))
#' trips$chosen <- utility == ave(utility, trips$id, trips$trip, FUN = max)
#'
#' fit <- fit_choice(chosen ~ price + brand, trips, set = ~trip, k = 2, group = ~id)
#' fit
#' predict(fit, data.frame(brand = c("A", "B", "C"), price = c(1.5, 2, 2)))
#' @export
fit_choice <- function(
  formula,
  data,
  set,
  k = 1,
  mixing = ~1,
  ...,
  shared = NULL,
  known = NULL,
  prior = NULL,
  group = NULL,
  subset = NULL,
  na.action = stats::na.exclude, # nolint: object_name_linter.
  chains = 4,
  iter_warmup = NULL,
  iter_sampling = 1000,
  steps_per_draw = NULL,
  seed = NULL,
  cores = NULL,
  parallel_chains = NULL,
  relabel = "auto",
  prior_only = FALSE
) {
  check_no_dots(...)
  if (missing(data) || missing(set)) {
    refuse("Give {.arg data}, with a row per alternative, and a {.arg set} such as {.code ~trip}.")
  }
  fit_model(c(model_arguments("none", environment(), parent.frame()), family = "binomial"))
}

check_choice_arguments <- function(arguments) {
  if (is.null(arguments$set)) {
    refuse("{.arg set} must name one column, as in {.code set = ~trip}.")
  }
  if (identical(arguments$mixing, "individual")) {
    refuse("In a model of choices, {.arg mixing} must be a formula.")
  }
  if (is_call_to(arguments$formula[[2]], "cbind")) {
    refuse("The response must be one column, which is 1 or TRUE for the alternative chosen.")
  }
}
