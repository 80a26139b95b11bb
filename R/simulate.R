#' @rdname predict.mazeru_mixture
#' @export
simulate.mazeru_fit <- function(object, nsim = 1, seed = NULL, newdata = NULL, ...) {
  if (any(c("ndraws", "draw_ids") %in% ...names())) {
    refuse("{.fn simulate} picks a draw for each of the {.arg nsim} data sets itself.")
  }
  count <- draw_count(check_fit(object))
  rows <- if (is.null(newdata)) length(table_for(object, NULL)$index) else NROW(newdata)
  check_result_size(check_whole(nsim), rows, ncol(object$table$y), arg = "nsim")
  if (!is.null(seed)) {
    withr::local_seed(check_seed(seed))
  }
  draw_ids <- sample.int(count, nsim, replace = nsim > count)
  replicates <- posterior_predict(object, newdata, draw_ids = draw_ids, ...)
  one <- function(i) {
    if (is.matrix(replicates)) {
      replicates[i, ]
    } else {
      array(replicates[i, , ], dim(replicates)[-1], dimnames(replicates)[-1])
    }
  }
  new_frame(stats::setNames(lapply(seq_len(nsim), one), paste0("sim_", seq_len(nsim))))
}
