#' @keywords internal
#' @useDynLib mazeru, .registration = TRUE
#' @importFrom stats coef confint family fitted formula logLik predict residuals simulate update
#' @importFrom stats vcov weights
#' @importFrom methods formalArgs
"_PACKAGE"

# rlang's own would load rlang with this package, which takes as long as a fit.
`%||%` <- function(x, y) if (is.null(x)) y else x

utils::globalVariables(".data")
