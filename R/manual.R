#' Priors
#'
#' Priors are formulas in Stan's notation:
#'
#' ```
#' prior = c(lambda ~ cauchy(0, 10), weight ~ dirichlet(1), b ~ normal(0, 2))
#' ```
#'
#' The left side is a variable without its index, or a class of slopes: `b`, `b_sigma`, `b_shape`,
#' `b_phi`, `b_zi`, `b_hu`, `b_zoi`, `b_coi` or `b_mixing`. A variable's own prior beats its
#' class's, and intercepts are in no class. A prior applies to the variable exactly as it is
#' reported, in every response that has it. [prior_summary()] shows what was used, and how much it
#' matters. A prior of yours that the data contradict gets a message.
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
#' A prior must be symmetric in the labels, but for the components that `known` names. Those may
#' have their own, as in `lambda[1] ~ gamma(2, 1)` or, for one of several responses, `mu[1, 2]`, and
#' their own concentrations in `weight ~ dirichlet(c(8, 1, 1))`. Priors on `b_mixing` and
#' `b_mixing_Intercept` are `normal`, `student_t` or `cauchy`, and centred on 0. Every log odds
#' between two components then has that distribution.
#'
#' @section Defaults: A default settles only what the data leave open. The defaults are proper, the
#'   same for every `k`, and follow the data's scale, so a change of units changes nothing else.
#'
#' Put the response on the scale of the link, less any offset: for counts, `log(y + 0.5)`. Let `m`
#' be its mean or, where events are rare, the link of the pooled rate. Let `w` be the larger of 2.5
#' standard deviations and its farthest distance from `m`; for amounts, counts and proportions it is
#' at least 2.5.
#'
#' | Variable | Default |
#' |---|---|
#' | `lambda`, or `mu` with a log link | `lognormal(m, w)` |
#' | `mu` with an identity link | `normal(m, w)` |
#' | `prob`, beta's `mu`, `zi`, `hu`, `zoi`, `coi` | `beta(1, 1)` |
#' | `b_Intercept` | `student_t(3, m, w)`, for the predictor at the covariates' means |
#' | `b` | `student_t(3, 0, w / (2 * s))`, on the orthogonalised design |
#' | Coefficients of the shares and zero parts | The same, with `m = 0` and `w = 2.5` |
#' | `sigma`, gamma's `shape`, beta's `phi` | `pooled_lognormal`: see below |
#' | The negative binomial's `shape` | `lognormal(1, 2)` |
#' | `negbin1`'s `shape` | `lognormal(1 - m / 2, 2 + abs(m) / 2)` |
#' | The beta-binomial's `phi` | `lognormal(2.5, 2.5)` |
#' | Coefficients of a `dispersion` | As for `b`, but normal, and as wide as the prior on its log |
#' | `nu` | `gamma(2, 0.1)`, above 1 |
#' | `weight`, a categorical `prob` | `dirichlet(1)` |
#'
#' **Slopes.** The columns of `year * shop` are nearly collinear, and independent priors on them
#' would crush the interaction. So each column is first freed of the earlier ones, and the prior
#' lies on the coefficient of what is left, `q`. Its scale `s` is `mean(q^2) / mean(abs(q))`: 1.25
#' standard deviations of a normal column, and half the gap of a dummy, however rare its level.
#' Shifting or rescaling a covariate then changes no prediction, and the heavy tails yield to a
#' large effect.
#'
#' **Widths.** The components' log sigmas are normal, with a deviation of 1.25, about a level that
#' is learnt. The level is normal too, with a deviation of 2, about the log spread of the residuals.
#' So a component may be a thousand times narrower than another, while one with few rows borrows its
#' width from the rest. A precision varies as a squared width does, so for `shape` and `phi` both
#' deviations are doubled.
#'
#' **Correlated measurements.** With `p` of them, whose covariance over all rows is `V`:
#'
#' ```
#' mu[k]         ~ multi_normal(m, c^2 * V)
#' covariance[k] ~ inv_wishart(p + 1, size[k] * S)
#' size[k]       ~ gamma(p / 2 + 1, p / 2 + 1)
#' S             ~ wishart(p, V / 10)
#' ```
#'
#' `c` is 2, or more if that would not reach the farthest row. `S` pools the components' shapes, and
#' `size` lets one be far smaller. Rotating the measurements changes no class and no evidence. With
#' covariates, `V` is that of the residuals, and the coefficients have the priors above. If you
#' state a prior on `sigma` or `rho`, the two are independent, and the other gets
#' `lognormal(log(sd), 2.5)` or `lkj(1)`. Any prior of yours on `mu`, `sigma` or `rho` rules out
#' Gibbs sampling, which is the fast way through overlapping components.
#'
#' **Shares.** `dirichlet(1)` lets classes be as unequal as they are. It makes a copy of a component
#' cheap, so [choose_k()] counts only distinct ones.
#'
#' @section Tied values: A continuous component could collapse on equal values, and win by any
#'   margin. Ties show that the data were rounded, so for `k > 1`, under any prior, no component may
#'   be narrower than the rounding error: `r`, the step of the rounding over `sqrt(12)`. The step is
#'   judged from where most tied rows lie, and is the coarser one if some are heaped on round
#'   values. The prior is cut off there. One that treats the components independently is normalised
#'   again.
#'
#' | Family | Cut |
#' |---|---|
#' | Gaussian, Student | `sigma > r`; with correlations, for each response given the earlier ones |
#' | Lognormal | `sigma > r / exp(mu)` |
#' | Gamma | `shape < (mu / r)^2` |
#' | Beta | `phi < mu * (1 - mu) / r^2` |
#'
#' With covariates, `mu` is that of the average linear predictor. With covariates on the dispersion,
#' the cut holds for the narrowest of the fitted rows.
#' @name mazeru_priors
NULL

#' Diagnostics, and what to do about them
#'
#' A fit that has not converged warns when it is made, and says so when it is printed. Pilot runs
#' decide how hard the sampler works, up to a few milliseconds per draw. A run with too few
#' effective draws is made longer or, if it is very poor, is thrown away, and the printed fit says
#' so. R-hat plays no part in those choices, so it is a fair check.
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
#' @section Searches that disagree: All chains start from the modes that a search has found, so
#'   R-hat cannot see one that was missed. Independent searches are added until three or four reach
#'   the best mode. If only one of 24 does, the data can be divided in very many ways, and the fit
#'   has not converged. Try another `k`, and compare the [log_evidence()] of several seeds.
#'
#' @section Divergences and tree depth: A NUTS trajectory diverges where the posterior curves
#'   sharply, and is cut short where it is very long. Other moves reach those places, but only as
#'   often as they are accepted. So it is a fault if over 0.1% diverge and other moves were accepted
#'   less than ten times as often; or if over 10% are cut short, and those outnumber the other
#'   accepted moves. Use tighter priors, or fewer components. `fit$sampling$moves` counts each move.
#'
#' Many draws need no trajectory. In `bayesplot::nuts_params()` they have a step size, a depth and
#' leapfrog steps of 0, the share of their moves that were accepted, and the energy under a fresh
#' momentum.
#'
#' @section Distinct modes: Not a fault: the data have several explanations, and the chains visit
#'   each in proportion to its probability. A mean across them describes none, so read the printed
#'   table of modes. `fit$modes` gives each draw's mode. Predictions already average over them
#'   correctly. No search can prove that it has found every mode.
#'
#' @section Spare components:
#' Most draws leave one component empty; or they favour one component fewer, and dropping it costs
#' less log likelihood than its parameters would gain by chance. Its estimates mean little. Use
#' [choose_k()].
#'
#' @section Pareto k: Above 0.7, leaving out that observation changes the posterior too much for
#'   [loo()] to estimate. Look at `loo::pareto_k_ids()`: these are outliers, rare levels or whole
#'   small groups. Try a family with heavier tails, or use [kfold()].
#'
#' @section Topics that differ between chains:
#' See [fit_lda()] and [topic_quality()].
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
#' | Random effects, all terms and components together | 5 million |
#' | Levels of a categorical response | 100 |
#' | A count, or a weight | 1e12 |
#' | Any other number in the data | 1e100 in size |
#' | Chains | 64 |
#' | `cores` | 1,024 |
#' | `iter_warmup`, `iter_sampling` | 100,000 |
#' | `steps_per_draw` | 10,000 |
#' | A returned matrix, or a model matrix | 500 million numbers (4 GB) |
#' | A fit's draws | At most 62.5 million numbers; for LDA, 4 GB of counts |
#' | Observations for [loo()], [waic()], [choose_k()] and `pp_check()` | 62.5 million |
#' | Replicates times observations, where `pp_check()` draws each replicate | 25 million |
#' | Topics | 1,000 |
#' | Purchases | 200 million; 16 million for one customer or item |
#'
#' The number of rows is limited only by memory, and equal rows cost almost nothing. [predict()],
#' [membership()] and [loo()] work row by row, with [fewer draws][mazeru_large_data] on large data.
#' [posterior_predict()] and [log_lik()] return a number for every draw and row, so on large data
#' give them `ndraws`.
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
#' | `FLXMRglmfix(fixed = ~x)`, `varFix = TRUE` | `shared = ~x`, `dispersion = "shared"` |
#' | `stepFlexmix()`, `posterior()`, `clusters()` | [choose_k()], [membership()] |
#' | **mclust**: `"VVV"`, `"EEE"`, `"VVI"` | `covariance = "full"`, `"shared"`, `"diagonal"` |
#' | `"EEI"` | `covariance = "diagonal", dispersion = "shared"` |
#' | `MclustSSC()`, `imputeData()` | `known = ~class`, [predict.mazeru_mixture()] |
#' | **glmmTMB**: `nbinom1`, `nbinom2`, `dispformula` | `"negbin1"`, `"negbin"`, `dispersion` |
#' | **lme4**: `lmer()`, `glmer()`, `re.form` | `fit_mixture(k = 1)`, `re_formula` |
#' | **mlogit**: `idx`, `rpar`; **bayesm**: `rhierMnlRwMixture()` | [fit_choice()]: `set`, a bar |
#' | **topicmodels**: `LDA(dtm, k, "Gibbs")`, `"VEM"` | `fit_lda(dtm, k)`, `method = "vb"` |
#' | `delta`, `posterior()`, `perplexity()` | `beta`, `predict()`, [lda_perplexity()] |
#' | **stm**: `prevalence`, `labelTopics()` | `prevalence`, [top_terms()] |
#' @name mazeru_translations
NULL
