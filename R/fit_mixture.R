#' Fit a finite mixture
#'
#' Each row, or each `group`, belongs to one of `k` hidden classes, and each class has its own
#' distribution. The class is summed out, the sampler moves between modes, and the components keep
#' their labels across draws and chains.
#'
#' @section Families:
#'
#' | `family` | Response | Parameters | Link |
#' |---|---|---|---|
#' | `"poisson"` | counts | `lambda` | log |
#' | `"negbin"` | counts, with variance `mu + mu^2 / shape` | `mu`, `shape` | log |
#' | `"binomial"` | `cbind(successes, failures)`, proportions, 0/1 or a factor | `prob` | logit |
#' | `"gaussian"` | measurements | `mu`, `sigma` | identity |
#' | `"lognormal"` | positive amounts | `mu`, `sigma`, on the log scale | identity |
#' | `"gamma"` | positive amounts | `mu`, `shape` | log |
#' | `"beta"` | proportions between 0 and 1 | `mu`, precision `phi` | logit |
#' | `"categorical"` | factors, text or whole-number answers | `prob` | |
#'
#' `cbind(a, b, c) ~ 1` fits several responses: a multivariate normal for `"gaussian"`, counts that
#' are independent within a class for `"poisson"` and `"negbin"`, and latent class analysis for
#' `"categorical"`, where a missing answer is summed out.
#'
#' @section Formulas:
#' A formula means what it means to [glm()]. What a term learns from the data, such as the centre in
#' `scale(x)` or `x - mean(x)`, is kept for new rows. A term that cannot be kept so, such as
#' `rank(x)` or `as.numeric(factor(x))`, is fitted but refuses new rows.
#'
#' @section Variables:
#' A part without covariates is reported on its natural scale: `lambda[1]`, `weight[2]`, `zi`; with
#' an offset, per unit of exposure. With covariates there are `b_Intercept[1]`, `b_price[1]`,
#' `b_zi_age` and `b_mixing_age[2]`, the log odds against component 1. With `k = 1` there is no
#' component index. Several responses add an index: `mu[k,j]`, `sigma[k,j]`, `rho[k,j,l]` for
#' `j < l`, and `prob[k,j,level]`. `lprior` is the log prior density, and `lp__` the log posterior
#' density of the unconstrained parameters.
#'
#' Poisson and binomial components without covariates are sorted within each draw. All others are
#' matched, draw by draw, on which rows they claim, and then numbered by their average linear
#' predictor or, with several responses, by falling weight.
#'
#' @section One weight per customer:
#' `mixing = "individual"` and `zi = "individual"` give every unit weights of its own, as many
#' courses do. Such weights cannot learn the shares: they pin them at the prior mean. Their draws,
#' `weight[i,k]` and `zi[i]`, are made when you ask for them by name, as in
#' `as.matrix(fit, variable = "weight[3,2]")`. Predictions for the fitted rows use each row's own
#' weights; [log_lik()], [loo()], [log_evidence()] and all `newdata` integrate them out.
#'
#' @param formula A formula such as `n_buy ~ price + offset(log(weeks))`, whose covariates act on
#'   each component's mean; or a vector, matrix or data frame of responses.
#' @param data A data frame, or `NULL`. Empty text counts as missing, and spaces around text are
#'   ignored.
#' @param k A whole number: how many components. See [choose_k()].
#' @param family A string from the table below, or one of R's family objects with the same link.
#' @param mixing A one-sided formula of covariates for the shares, or `"individual"`.
#' @param ... Must be empty.
#' @param prior Formulas in Stan's notation, such as
#'   `c(lambda ~ cauchy(0, 10), weight ~ dirichlet(1))`, or `NULL`. See [mazeru_priors].
#' @param group A one-sided formula such as `~id`, or `NULL`. All rows of a group share one class,
#'   and the covariates in `mixing` must be constant within it.
#' @param covariance A string, for several Gaussian responses: `"full"` for a covariance matrix per
#'   component, `"diagonal"` for no correlations, or `"shared"` for one matrix.
#' @param weights A vector of whole-number frequencies, looked up in `data`. The result is that of
#'   the data with each row repeated so often. For a binomial proportion they are its trials, as in
#'   [glm()].
#' @param subset A logical or index vector of the rows to use, looked up in `data`. As in [glm()],
#'   terms such as `scale(x)` still learn from all rows.
#' @param na.action A function. `na.exclude` drops rows with a missing value from the fit, and keeps
#'   their place as `NA` in predictions; `na.omit` drops them from both; `na.fail` refuses them.
#' @param chains A whole number: how many Markov chains.
#' @param iter_warmup A whole number of warm-up iterations, or `NULL` for as few as are safe. An
#'   awkward posterior gets pilot runs as well.
#' @param iter_sampling A whole number: the draws kept per chain.
#' @param steps_per_draw A whole number of transitions per kept draw, or `NULL` to take as many as
#'   the draws need to mix.
#' @param seed A whole number, or `NULL` to draw one from R's generator, so that [set.seed()] works.
#'   A seed gives the same draws on any number of cores.
#' @param cores,parallel_chains A whole number of threads, or `NULL` for the option `mc.cores` or
#'   else all that are available. The two names mean the same.
#' @param relabel A string. `"auto"` aligns the labels. `"none"` starts the chains with different
#'   labels and leaves them so, to show label switching.
#' @param prior_only `TRUE` to sample the prior and ignore the likelihood.
#' @return A fit of class `mazeru_mixture`: a plain list that survives [saveRDS()]. Read it with
#'   [summary.mazeru_fit()], [membership()], [predict.mazeru_mixture()],
#'   [posterior_predict.mazeru_mixture()], [plot.mazeru_mixture()] and [loo.mazeru_fit()].
#' @seealso [fit_zip()] for excess zeros; [mazeru_diagnostics]; [mazeru_limits].
#' @examples
#' fit <- fit_mixture(n_buy ~ 1, sweets, k = 2)
#' fit
#' head(membership(fit))
#'
#' fit_mixture(n_buy ~ price, sweets, k = 2, mixing = ~age)
#' fit_mixture(cbind(eruptions, waiting) ~ 1, faithful, family = "gaussian")
#' @export
fit_mixture <- function(
  formula,
  data = NULL,
  k = 2,
  family = "poisson",
  mixing = ~1,
  ...,
  shared = NULL,
  dispersion = ~1,
  known = NULL,
  prior = NULL,
  group = NULL,
  covariance = "full",
  weights = NULL,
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
  fit_model(model_arguments("none", environment(), parent.frame()))
}
