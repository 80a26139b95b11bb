#' Priors
#'
#' Priors are formulas in Stan's notation:
#'
#' ```
#' prior = c(lambda ~ cauchy(0, 10), weight ~ dirichlet(1), b ~ normal(0, 2))
#' ```
#'
#' The left side is a variable without its index, or a class of slopes: `b`, `b_zi`, `b_hu`,
#' `b_zoi`, `b_coi` or `b_mixing`. A variable's own prior beats its class's, and intercepts are in
#' no class. A prior applies to the variable exactly as it is reported. [prior_summary()] shows what
#' was used.
#'
#' @section Distributions: `normal(mu, sigma)`, `student_t(nu, mu, sigma)`, `cauchy(mu, sigma)`,
#'   `lognormal(mu, sigma)`, `gamma(alpha, beta)`, `inv_gamma(alpha, beta)`, `exponential(beta)`,
#'   `beta(alpha, beta)` for probabilities, `dirichlet(alpha)` for `weight` and a categorical
#'   `prob`, and `lkj(eta)` for `rho`. The argument `beta` is a rate for `gamma` and `exponential`,
#'   and a scale for `inv_gamma`. Each is truncated to its variable's range and normalised.
#'
#' `sigma^2` is the one transformed left side. It is a density on the variance, so its Jacobian is
#' included, which Stan would leave to you.
#'
#' No component is special, so a prior must be symmetric in the labels. Those on `b_mixing` and
#' `b_mixing_Intercept` are centred on 0. With `k > 2` they must be `normal(0, s)`, which stands for
#' an independent `normal(0, s / sqrt(2))` effect per component, so that every log odds is
#' `normal(0, s)`.
#'
#' @section Defaults: The defaults are proper, the same for every `k`, and follow the data's scale,
#'   so a change of units changes nothing else. Put the response on the scale of the link, less any
#'   offset: for counts, `log(y + 0.5)`. Let `m` be its mean, and `w` the larger of 2.5 standard
#'   deviations and its farthest distance from `m`. Outside the Gaussian family, `w` is at least 2.
#'
#' | Variable | Default |
#' |---|---|
#' | `lambda`, or `mu` with a log link | `lognormal(m, w)` |
#' | `mu` with an identity link | `normal(m, w)` |
#' | `prob`, beta's `mu`, `zi`, `hu`, `zoi`, `coi` | `beta(1, 1)` |
#' | `b_Intercept` | `normal(m, w)`, for the predictor at the covariates' means |
#' | `b` | `normal(0, w / sd(x))`; for a column of two values, their gap stands for `sd(x)` |
#' | Coefficients of the shares and zero parts | The same, with `m = 0` and `w = 2` |
#' | `sigma^2` | `inv_gamma(1, v)` |
#' | `phi`, gamma's `shape` | `gamma(1, v)` |
#' | The negative binomial's `shape` | `lognormal(1, 2)` |
#' | `weight` | `dirichlet(4)`; `dirichlet(1)` for `mixing = "individual"` |
#' | A categorical `prob` | `dirichlet(1)` |
#' | `rho` | `lkj(2)` |
#'
#' `v` is `s^2 / 2`, or `s^2 / 12` with covariates, where `s` is the standard deviation of the
#' tallest hump of the residuals: a fifth of the widest window that is half as dense as its peak.
#' Unlike their overall spread, it stays near the width of one component however far apart the
#' components lie. Amounts are measured on the log scale for this, and proportions as
#' `2 * asin(sqrt(y))`.
#'
#' `dirichlet(4)` counts as three more units in each component than a flat prior does. Under a flat
#' one, a spare component costs the evidence so little that [choose_k()] often picks one too many.
#' For a class of very few units, `weight ~ dirichlet(1)` shrinks less.
#'
#' @section Tied values: A continuous component could collapse on equal values, and win by any
#'   margin. Ties show that the data were rounded, so for `k > 1`, under any prior, no component may
#'   be narrower than the rounding error: `r`, the smallest gap between distinct values over
#'   `sqrt(12)`. The prior is cut off there, and normalised again.
#'
#' | Family | Cut |
#' |---|---|
#' | Gaussian | `sigma > r`; with correlations, for each response given the earlier ones |
#' | Lognormal | `sigma > r / exp(mu)` |
#' | Gamma | `shape < (mu / r)^2` |
#' | Beta | `phi < mu * (1 - mu) / r^2` |
#'
#' With covariates, `mu` is that of the average linear predictor.
#' @name mazeru_priors
NULL

#' Diagnostics, and what to do about them
#'
#' A fit that has not converged warns when it is made, and says so when it is printed. Before that,
#' the sampler has already tried again with more steps per draw, up to a few milliseconds' work per
#' draw.
#'
#' @section R-hat:
#' Compares the chains, and their halves, after rank normalisation. Above 1.01 they disagree, and no
#' summary can be trusted. Raise `steps_per_draw`. If `k` is larger than the data support, lower it:
#' spare components wander, and mix slowly. With `relabel = "none"`, a large R-hat is expected.
#'
#' @section Effective sample size: How many independent draws would be as precise: `ess_bulk` for
#'   means and medians, `ess_tail` for the 5% and 95% points. A fit needs 400, or 100 a chain if
#'   it has fewer than four. Below that, raise `iter_sampling` or `steps_per_draw`.
#'
#' @section Divergences: A NUTS trajectory that fails where the posterior curves sharply. NUTS alone
#'   then misses such places, so more than 0.1% is reported as a fault. Most fits also make exact
#'   jumps, which do reach them; for those, the limit is 10%. Use tighter priors, or fewer
#'   components. Where jumps do most of the work, `bayesplot::nuts_params()` repeats the latest
#'   trajectory until there is another.
#'
#' @section Distinct modes: Not a fault: the data have several explanations, and the chains visit
#'   each in proportion to its probability. A mean across them describes none, so read the printed
#'   table of modes. `fit$modes` gives each draw's mode. Predictions already average over them
#'   correctly. Modes are found by a search from many starts, and no search can prove that it has
#'   found them all.
#'
#' @section Spare components:
#' Most draws leave one component empty, or dropping it costs less log likelihood than its
#' parameters would gain by chance. Its estimates mean little. Use [choose_k()].
#'
#' @section Pareto k: Above 0.7, leaving out that observation changes the posterior too much for
#'   [loo()] to estimate. Look at `loo::pareto_k_ids()`: these are outliers, rare levels or whole
#'   small groups. Try a family with heavier tails, or score held-out rows with [log_lik()].
#'
#' @section Topics that are not shared:
#' See [fit_lda()].
#' @name mazeru_diagnostics
NULL

#' Limits
#'
#' Past a limit, the call is refused at once, with advice.
#'
#' | What | Limit |
#' |---|---|
#' | Components, `k` | 30 |
#' | Parameters of a mixture, all components together | 1,000 |
#' | Levels of a categorical response | 100 |
#' | A count, or a weight | 1e12 |
#' | Any other number in the data | 1e100 in size |
#' | Chains | 64 |
#' | `cores` | 1,024 |
#' | `iter_warmup`, `iter_sampling` | 100,000 |
#' | `steps_per_draw` | 10,000 |
#' | A returned matrix, or a model matrix | 500 million numbers (4 GB) |
#' | A fit's draws | At most 62.5 million numbers; 250 million for LDA |
#' | Observations for [loo()], [waic()], [choose_k()] and `pp_check()` | 62.5 million |
#' | Replicates times observations, where `pp_check()` draws each replicate | 25 million |
#' | Topics | 1,000 |
#' | Purchases | 200 million; 16 million for one customer or item |
#'
#' The number of rows is limited only by memory, and equal rows cost almost nothing. [predict()],
#' [membership()] and [loo()] work row by row. [posterior_predict()] and [log_lik()] return a number
#' for every draw and row, so on large data give them `ndraws`.
#'
#' Sampling, and any other pass over the draws, shows its progress after 1.5 seconds, or after the
#' option `cli.progress_show_after`. Ctrl-C stops it.
#' @name mazeru_limits
NULL

#' Coming from other packages
#'
#' | There | Here |
#' |---|---|
#' | **Stan**: `log_sum_exp()` over ordered rates | `fit_mixture(y ~ 1, data, k = 2)` |
#' | One `pi[i]` per customer | `mixing = "individual"`; `pi[i]` is `weight[i,2]` |
#' | One chance `pi[i]` of being a buyer | `zi = "individual"`; `pi[i]` is `1 - zi[i]` |
#' | `generated quantities` | [posterior_predict()], [log_lik()], [membership()] |
#' | **brms**: `family = mixture(poisson, poisson)` | `fit_mixture(y ~ x, data, k = 2)` |
#' | `bf(y ~ x, zi ~ z)`, `zero_inflated_poisson()` | `fit_zip(y ~ x, data, zi = ~z)` |
#' | `zero_one_inflated_beta()` | [fit_zoib()] |
#' | `prior(normal(0, 2), class = b)` | `prior = c(b ~ normal(0, 2))` |
#' | `pp_mixture()`, `bridge_sampler()` | [membership()], [log_evidence()] |
#' | **pscl**: `zeroinfl()`, `dist`, `theta` | [fit_zip()], `family`, `shape` |
#' | `hurdle()`, which models being positive | [fit_hurdle()]: `b_hu` has the opposite sign |
#' | A formula without a bar, used for both parts | Used for the counts only; add `zi = ~x` |
#' | **flexmix**: a grouping after the bar | `group = ~id` |
#' | `concomitant = FLXPmultinom(~age)` | `mixing = ~age` |
#' | `stepFlexmix()`, `posterior()`, `clusters()` | [choose_k()], [membership()] |
#' | **mclust**: `"VVV"`, `"EEE"`, `"VVI"` | `covariance = "full"`, `"shared"`, `"diagonal"` |
#' | **topicmodels**: `LDA(dtm, k, "Gibbs")`, `"VEM"` | `fit_lda(dtm, k = k)`, `method = "vb"` |
#' | `delta`, `posterior()`, `perplexity()` | `beta`, `predict()`, [lda_perplexity()] |
#' @name mazeru_translations
NULL
