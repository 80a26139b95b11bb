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
#' | `"negbin1"` | counts, with variance `mu + mu / shape` | `mu`, `shape` | log |
#' | `"binomial"` | `cbind(successes, failures)`, proportions, 0/1 or a factor | `prob` | logit |
#' | `"beta_binomial"` | successes whose chance varies by row | `prob`, precision `phi` | logit |
#' | `"gaussian"` | measurements | `mu`, `sigma` | identity |
#' | `"student"` | measurements with outliers | `mu`, `sigma`, `nu` > 1 | identity |
#' | `"lognormal"` | positive amounts | `mu`, `sigma`, on the log scale | identity |
#' | `"gamma"` | positive amounts | `mu`, `shape` | log |
#' | `"beta"` | proportions between 0 and 1 | `mu`, precision `phi` | logit |
#' | `"categorical"` | factors, text or whole-number answers | `prob` | |
#'
#' glmmTMB's `"nbinom1"` and `"nbinom2"` are accepted as names.
#'
#' @section Several responses:
#' `cbind(a, b, c) ~ x`, or a data frame, gives several responses, with one `family` for all or one
#' for each: `c(age = "gaussian", visits = "poisson", plan = "categorical")`. Within a class, the
#' Gaussian responses are a multivariate normal and the Student ones a multivariate t; all others
#' are independent. Categorical responses alone make a latent class analysis. A binomial one among
#' several is 0 or 1.
#'
#' A missing cell is integrated out, and a row is kept if any cell is there.
#' [predict.mazeru_mixture()] fills such cells. The formula's covariates act on the mean of every
#' response but the categorical ones, each with coefficients of its own.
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
#' component index, nor has a shared coefficient or a shared `dispersion`. Covariates on a
#' dispersion give `b_sigma_Intercept[1]` and `b_shape_age[1]`. Several responses add their
#' position: `mu[k,j]`, `b_price[k,j]`, `rho[k,j,l]` for `j < l`, and `prob[k,j,level]`. `lprior` is
#' the log prior density, which for the default covariance prior is that of the matrices, and `lp__`
#' the log posterior density of the unconstrained parameters.
#'
#' Components that `known` names come first. Of the others, Poisson and binomial ones without
#' covariates are sorted within each draw. The rest are matched, draw by draw, on which rows they
#' claim, and then numbered by their average linear predictor or, with several responses, by falling
#' weight.
#'
#' @section One weight per customer:
#' `mixing = "individual"` and `zi = "individual"` give every unit weights of its own, as many
#' courses do. Such weights cannot learn the shares: they pin them at the prior mean. Their draws,
#' `weight[i,k]` and `zi[i]`, are made when you ask for them by name, as in
#' `as.matrix(fit, variable = "weight[3,2]")` or bayesplot's `pars = "weight[3,2]"`; `regex_pars`
#' does not find them. Predictions for the fitted rows use each row's own weights; [log_lik()],
#' [loo()], [log_evidence()] and all `newdata` integrate them out.
#'
#' @param formula A formula such as `n_buy ~ price + offset(log(weeks))`, whose covariates act on
#'   each component's mean; or a vector, matrix or data frame of responses.
#' @param data A data frame, or `NULL`. Empty text counts as missing, and spaces around text are
#'   ignored.
#' @param k A whole number: how many components. See [choose_k()].
#' @param family A string from the table below, or one of R's family objects with the same link; or
#'   a vector with one for each response, by name or position.
#' @param mixing A one-sided formula of covariates for the shares, or `"individual"`.
#' @param ... Must be empty.
#' @param shared A one-sided formula of terms with one coefficient for all components, or `NULL`. A
#'   term that is in the formula too is shared. It has an intercept only if the formula has none.
#' @param dispersion A one-sided formula of covariates for the log of each component's `sigma`,
#'   `shape` or `phi`; or `"shared"` for one value in all components. Several measurements take
#'   either with `covariance = "diagonal"`.
#' @param known A one-sided formula such as `~segment`, or `NULL`: a column with the class of some
#'   units and `NA` for the rest. Its levels, or its sorted values, are components 1, 2, and so on,
#'   and name them in the output; `k` may be larger. A label on one row holds for its whole `group`.
#' @param prior Formulas in Stan's notation, such as
#'   `c(lambda ~ cauchy(0, 10), weight ~ dirichlet(1))`, or `NULL`. See [mazeru_priors].
#' @param group A one-sided formula such as `~id`, or `NULL`. All rows of a group share one class,
#'   and the covariates in `mixing` must be constant within it.
#' @param covariance A string, for several Gaussian or Student responses: `"full"` for a matrix per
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
#' @param steps_per_draw A whole number: the effort per kept draw, in steps that each cost about a
#'   short NUTS trajectory; or `NULL` for as much as the draws need to mix.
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
#' fit_mixture(n_buy ~ 1, sweets, k = 2, shared = ~price)
#' fit_mixture(iris, k = 3, family = c(rep("gaussian", 4), "categorical"))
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
