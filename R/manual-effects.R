#' Random effects
#'
#' Any formula of a model takes lme4's grouped terms, in any number: `(1 | id)`, `(1 + x | id)`,
#' `(x || id)` for no correlations, `(1 | a/b)` and `(1 | a:b)`. The effects are normal, and are
#' sampled with the rest. There is no parameterisation to choose. Terms in different parts, or on
#' different responses, are independent. `y ~ x + (1 | id) | z` still has a zero part.
#'
#' @section Variables:
#'
#' | What | Examples |
#' |---|---|
#' | Standard deviations | `sd_id__Intercept`, `sd_id__x`, `sd_id__zi_Intercept` |
#' | Correlations | `cor_id__Intercept__x` |
#' | Effects | `r_id[308,Intercept]`, `r_id__zi[north,Intercept]`, `r_a:b[35_729,Intercept]` |
#'
#' A component's number, and then a response's, are further indices. `print()` and `summary()` show
#' the standard deviations; [ranef.mazeru_mixture()] and [plot_effects()] show the effects.
#' Convergence is judged on the slowest effects too.
#'
#' @section With classes:
#' Each component has its own effects and standard deviations, unless the term is in `shared`. Where
#' the factor is the `group`, the model is a growth mixture: a customer has one class, and one set
#' of effects from the distribution of that class. A fitted customer is then predicted with their
#' own class and effects. In `mixing`, the effects are on the log odds against component 1, and all
#' pairs of classes have one standard deviation.
#'
#' @section Priors:
#' The classes are `sd` and `cor`, as in `c(sd ~ exponential(1), cor ~ lkj(2))`. A name such as
#' `sd_id__x` or `cor_id` picks one. The default for an intercept's deviation is a half
#' `student_t(3, 0, 2.5)`, in standard deviations of the response where the link is the identity; a
#' slope's is half as wide per standard deviation of its covariate. On a dispersion it is a half
#' `normal(0, 1)`. Correlations are `lkj(1)`. For correlated effects the defaults lie on the
#' intercept at the covariates' means, so that shifting a covariate changes no prediction.
#'
#' @section Predictions:
#' They use each level's effects. `re_formula = NA` sets them to zero, which is the default only in
#' emmeans and ggeffects. A level that the fit has not seen is an error, unless
#' `allow_new_levels = TRUE` draws its effects, or `history` tells them.
#'
#' @section Comparing fits:
#' [loo.mazeru_fit()] leaves out a row, or a whole `group`. Where that would leave little to tell a
#' level's effects, they are integrated out. So are a group's own effects in [log_lik()].
#'
#' [log_evidence()] and [logLik()] integrate all effects out, to within 0.1 in the log likelihood.
#' That is possible with one factor whose levels hold whole groups, and a few effects for each.
#' Otherwise they are refused, and [choose_k()] goes by LOO.
#'
#' @section Many levels:
#' A fit stores the draws of its smallest terms, up to 2,500 numbers a draw. The other effects are
#' sampled again when they are needed, by a short chain for each draw, and 32 of their levels are
#' judged for convergence. Separate calls then give separate draws of them: ask in one call for all
#' that you want to combine. Summaries over more than 5,000 effects use fewer draws, and at least
#' 100. `loo()` uses fewer above 2,500 rows, and at least 400.
#'
#' @examples
#' fit <- fit_mixture(weight ~ Time + (Time | Chick), ChickWeight, k = 1, family = "gaussian")
#' fit
#' predict(fit, data.frame(Time = 10, Chick = "7"))
#' predict(fit, data.frame(Time = 10), re_formula = NA)
#' predict(fit, data.frame(Time = 10), allow_new_levels = TRUE)
#' @name mazeru_effects
NULL
