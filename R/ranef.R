#' Random effects
#'
#' Summaries of a fit with grouped terms such as `(1 + x | id)`, laid out as brms lays them out.
#' [mazeru_effects] describes the terms.
#'
#' With more than 5,000 effects, `ranef()` summarises fewer draws, evenly spaced and at least 100.
#'
#' @param object,x A fit from [fit_mixture()] or its relatives.
#' @param summary `FALSE` for the draws themselves.
#' @param probs A vector of numbers between 0 and 1: the quantiles to give.
#' @param sigma Must be 1. It is an argument of nlme's generic.
#' @param ... Must be empty.
#' @return A summary has the posterior mean `Estimate`, the standard deviation `Est.Error`, and the
#'   quantiles.
#'
#'   * `fixef()`: a matrix with a row for each coefficient whose name starts with `b_`.
#'   * `ranef()`: for each factor, an array of levels by summaries by coefficients, or of draws by
#'     levels by coefficients. [plot_effects()] draws it.
#'   * `VarCorr()`: for each factor, a list with a matrix `sd` and, where effects are correlated,
#'     arrays `cor` and `cov`. Coefficients of different terms have no covariance.
#'   * `ngrps()`: a list with the number of levels of each factor.
#' @examples
#' fit <- fit_mixture(weight ~ Time + (Time | Chick), ChickWeight, k = 1, family = "gaussian")
#' fixef(fit)
#' VarCorr(fit)$Chick$sd
#' head(ranef(fit)$Chick[, , "Time"])
#' ngrps(fit)
#' @export
ranef.mazeru_mixture <- function(object, summary = TRUE, probs = c(0.025, 0.975), ...) {
  check_no_dots(...)
  labels <- effect_labels(check_has_effects(object))
  draw_ids <- choose_draws(object)
  if (check_flag(summary)) {
    draw_ids <- affordable_draws(object, object$table, draw_ids)
  }
  levels <- lapply(labels, function(labels) seq_along(labels$levels))
  draws <- reported_effects(object, levels, draw_ids)
  of_factor <- function(terms) {
    names <- list(labels[[terms[1]]]$levels, unlist(lapply(labels[terms], coefficient_names)))
    values <- do.call(cbind, draws[terms])
    shape_summary(values, names, summary, probs)
  }
  lapply(split(seq_along(labels), in_order(term_factors(object))), of_factor)
}

# As in the names of the standard deviations, but a growth mixture has one set of effects.
coefficient_names <- function(labels) {
  names <- paste0(labels$dpar, if (labels$dpar != "") "_", labels$coefficients)
  indices <- Map(c, as.list(labels$components %||% list(NULL)), list(labels$response))
  unlist(lapply(indices, indexed, name = names))
}

#' @rdname ranef.mazeru_mixture
#' @export
fixef.mazeru_mixture <- function(object, summary = TRUE, probs = c(0.025, 0.975), ...) {
  check_no_dots(...)
  names <- Filter(is_coefficient, names(stats::coef(object)))
  if (length(names) == 0) {
    refuse("The model has no covariates or random effects: its parameters are in {.fn coef}.")
  }
  shape_summary(as.matrix(object, variable = names), list(sub("^b_", "", names)), summary, probs)
}

#' @rdname ranef.mazeru_mixture
#' @export
VarCorr.mazeru_mixture <- function(x, sigma = 1, summary = TRUE, probs = c(0.025, 0.975), ...) {
  check_no_dots(...)
  if (!identical(as.double(sigma), 1)) {
    refuse("The standard deviations are on their own scale, so leave out {.arg sigma}.")
  }
  variables <- check_has_effects(x)$spec$variables
  of_factor <- function(specs, factor) {
    names <- lapply(specs, `[[`, "names")
    own <- variables[variables$base %in% unlist(lapply(names, `[[`, "sd")), ]
    sd <- as.matrix(x, variable = own$name)
    labels <- substring(own$name, nchar(factor) + 6)
    result <- list(sd = shape_summary(sd, list(labels), summary, probs))
    if (any(lengths(lapply(names, `[[`, "cor")) > 0)) {
      cor <- correlation_draws(x, own, factor)
      places <- diag(length(labels))
      cov <- cor * sd[, row(places)] * sd[, col(places)]
      result[c("cor", "cov")] <-
        lapply(list(cor, cov), shape_summary, list(labels, labels), summary, probs)
    }
    result
  }
  specs <- split(x$spec$grouped, in_order(term_factors(x)))
  Map(of_factor, specs, names(specs))
}

# Draws by the cells of the correlation matrix of the effects with the deviations `own`.
correlation_draws <- function(fit, own, factor) {
  size <- nrow(own)
  columns <- substring(own$base, nchar(factor) + 6)
  brackets <- substring(own$name, nchar(own$base) + 1)
  cells <- outer(seq_len(size), seq_len(size), function(i, j) {
    pair <- paste0(columns[pmin(i, j)], "__", columns[pmax(i, j)])
    name <- paste0("cor_", factor, "__", pair, brackets[i])
    ifelse(brackets[i] == brackets[j], match(name, fit$summary$variable), NA)
  })
  draws <- matrix(rep(diag(size), each = draw_count(fit)), ncol = size^2)
  draws[, !is.na(cells)] <- fit$draws[, , cells[!is.na(cells)]]
  draws
}

#' @rdname ranef.mazeru_mixture
#' @export
ngrps <- function(object, ...) UseMethod("ngrps")

#' @rdname ranef.mazeru_mixture
#' @export
#' @rawNamespace S3method(lme4::ngrps, mazeru_mixture)
#' @rawNamespace S3method(brms::ngrps, mazeru_mixture)
ngrps.mazeru_mixture <- function(object, ...) {
  check_no_dots(...)
  as.list(level_counts(check_has_effects(object)))
}

# This generic masks those of lme4 and brms, so their fits are handed on.
#' @export
ngrps.default <- function(object, ...) {
  getExportedValue(if (inherits(object, "brmsfit")) "brms" else "lme4", "ngrps")(object, ...)
}

check_has_effects <- function(fit) {
  if (!has_effects(check_fit(fit, "mazeru_mixture"))) {
    refuse("The model has no random effects: add a term such as {.code (1 | id)}.")
  }
  fit
}

# A matrix of draws by cells as an array with these `names`, after the draws; or its summary, which
# stands after the first dimension.
shape_summary <- function(draws, names, summary, probs) {
  if (!check_flag(summary)) {
    return(array(draws, c(nrow(draws), lengths(names)), c(list(NULL), names)))
  }
  probs <- vapply(probs, check_probability, 0, "probs")
  means <- colMeans(draws)
  deviations <- sqrt(colSums((draws - rep(means, each = nrow(draws)))^2) / (nrow(draws) - 1))
  quantile <- function(p) {
    ends <- column_intervals(draws, if (p == 0.5) 0.5 else abs(2 * p - 1))
    ends[[c("lower", "estimate", "upper")[2 + sign(p - 0.5)]]]
  }
  columns <- c("Estimate", "Est.Error", sprintf("Q%s", 100 * probs))
  values <- c(means, deviations, unlist(lapply(probs, quantile)))
  values <- array(values, c(lengths(names), length(columns)), c(names, list(columns)))
  aperm(values, append(seq_along(names), length(names) + 1, after = 1))
}
