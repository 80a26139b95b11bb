# Methods for emmeans.
# nolint start: object_name_linter, object_length_linter.

#' @exportS3Method emmeans::recover_data
recover_data.mazeru_mixture <- function(object, data = NULL, ...) {
  data <- data %||%
    take_rows(
      check_fit(object)$arguments$data,
      repeated_rows(object$table$index, object$arguments$weights)
    )
  emmeans::recover_data(
    call("fit", stats::formula(object)),
    covariate_terms(object),
    NULL,
    data = data,
    params = c("pi", names(object$arguments$captured$constants))
  )
}

#' @exportS3Method emmeans::emm_basis
emm_basis.mazeru_mixture <- function(
  object,
  trms,
  xlev,
  grid,
  ...,
  component = NULL,
  resp = NULL,
  epred = is.null(component) && object$spec$k > 1
) {
  resp <- response_number(object, resp)
  draws <- if (epred) {
    posterior_epred(object, grid, resp = resp)
  } else {
    posterior_linpred(object, newdata = grid, component = component, resp = resp)
  }
  link <- if (object$arguments$family == "lognormal") {
    "log"
  } else {
    families[[object$arguments$family]]$link
  }
  list(
    X = diag(ncol(draws)),
    bhat = colMeans(draws),
    nbasis = matrix(NA),
    V = stats::cov(draws),
    dffun = function(k, dfargs) Inf,
    dfargs = list(),
    post.beta = draws,
    misc = if (epred || link == "identity") list() else list(tran = link, inv.lbl = "response")
  )
}

# nolint end
