#' @export
from_format_1.mazeru_lda <- function(fit) {
  fit$format <- 2L
  fit
}
