# Choices: the hierarchical logit on bayesm's cameras against bayesm's own sampler, in the smallest
# ESS per CPU second of the means, deviations, correlations, log density and customers' own
# coefficients; and the conditional logit against mlogit.
# Needs bayesm and mlogit.
source("bench/common.R")

camera <- public_data("camera", "bayesm")
tasks <- do.call(rbind, lapply(seq_along(camera), function(id) {
  chosen <- rep(1:5, 16) == rep(camera[[id]]$y, each = 5)
  data.frame(id, task = rep(1:16, each = 5), option = 1:5, chosen, camera[[id]]$X, row.names = NULL)
}))
terms <- paste(colnames(camera[[1]]$X), collapse = " + ")

formula <- stats::as.formula(sprintf("chosen ~ %1$s + (%1$s | id)", terms))
run <- timed(fit_choice(formula, tasks, ~task, seed = 1, cores = 1))
ours <- least_ess(run$value) / run$cpu

set.seed(1)
mcmc <- list(R = 20000, keep = 5, nprint = 0)
invisible(utils::capture.output(
  peer <- timed(bayesm::rhierMnlRwMixture(list(lgtdata = camera, p = 5), list(ncomp = 1), mcmc))
))
kept <- -(1:800)
population <- vapply(peer$value$nmix$compdraw[kept], FUN.VALUE = numeric(65), function(draw) {
  covariance <- crossprod(solve(draw[[1]]$rooti))
  c(draw[[1]]$mu, sqrt(diag(covariance)), stats::cov2cor(covariance)[upper.tri(covariance)])
})
own <- matrix(peer$value$betadraw[, , kept], ncol = ncol(population))
draws <- t(rbind(population, peer$value$loglike[kept], own))
theirs <- min(apply(draws, 2, posterior::ess_bulk), apply(draws, 2, posterior::ess_tail)) / peer$cpu
print(data.frame(
  seconds = run$cpu,
  converged = is_converged(run$value),
  ess_per_second = ours,
  bayesm = theirs,
  ratio = ours / theirs
))
print(cbind(summary(run$value)[1:20, c("variable", "mean", "sd")], bayesm = colMeans(draws)[1:20]))

tasks$set <- 100 * tasks$id + tasks$task
pooled <- fit_choice(stats::reformulate(terms, "chosen"), tasks, ~set, seed = 1)
indexed <- dfidx::dfidx(tasks, idx = c("set", "option"))
peer <- mlogit::mlogit(stats::as.formula(paste("chosen ~", terms, "| 0")), indexed)
print(data.frame(
  log_lik = c(logLik(pooled)),
  mlogit = c(logLik(peer)),
  largest_gap_in_sd = max(abs(coef(pooled) - coef(peer)) / sqrt(diag(vcov(pooled))))
), digits = 8)
