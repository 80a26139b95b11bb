# Methods for posterior's generics, which would refuse a fit or take it for the draws of one number.

draws_verbs <- c(
  "bind_draws", "chain_ids", "draw_ids", "iteration_ids", "merge_chains", "mutate_variables",
  "nvariables", "order_draws", "rename_variables", "repair_draws", "resample_draws", "split_chains",
  "subset_draws", "thin_draws", "weight_draws"
)

variable_summaries <- c(
  "ess_basic", "ess_bulk", "ess_mean", "ess_sd", "ess_tail", "mcse_mean", "mcse_sd", "rhat",
  "rhat_basic", "ess_quantile", "mcse_quantile", "quantile2"
)

#' @evalNamespace sprintf("S3method(posterior::%s,mazeru_fit,on_draws)", draws_verbs)
on_draws <- function(x, ...) {
  getExportedValue("posterior", .Generic)(posterior::as_draws(x), ...)
}

#' @evalNamespace sprintf("S3method(posterior::%s,mazeru_fit,on_variables)", variable_summaries)
on_variables <- function(x, ...) {
  drop(apply(as.array(x), "variable", getExportedValue("posterior", .Generic), ...))
}

utils::globalVariables(".Generic")
