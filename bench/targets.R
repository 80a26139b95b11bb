# Small, hard cases: CPU seconds and convergence over seeds. The optional second argument is a CSV
# file of `PersonID` and `ItemID`, such as the LDA example of Kentaro Matsuura's book on Stan and R.
source("bench/common.R")

over_seeds <- function(name, seeds, fit) {
  runs <- lapply(seeds, function(seed) timed(fit(seed)))
  cpu <- vapply(runs, `[[`, 0, "cpu")
  rhat <- vapply(runs, function(run) glance(run$value)$max_rhat, 0)
  cat(sprintf(
    "%-28s median %.2f s, slowest %.2f s; R-hat at most 1.01 in %d of %d seeds\n",
    name, stats::median(cpu), max(cpu), sum(rhat <= 1.01), length(seeds)
  ))
}

galaxies <- replace(MASS::galaxies / 1000, 78, 26.96)
priors <- list(
  "galaxies, inv_gamma" = c(sigma^2 ~ inv_gamma(3, 20), weight ~ dirichlet(1)),
  "galaxies, lognormal" = c(sigma ~ lognormal(0.5, 1), weight ~ dirichlet(2))
)
for (name in names(chosen(priors))) {
  prior <- c(mu ~ normal(20, 10), priors[[name]])
  over_seeds(name, 1:20, function(seed) {
    fit_mixture(galaxies, k = 3, family = "gaussian", prior = prior, seed = seed)
  })
}

for (rates in list(c(2, 9), c(2, 15, 50))) {
  runs <- lapply(1:10, function(seed) {
    set.seed(seed)
    fit <- fit_mixture(stats::rpois(1000, sample(rates, 1000, replace = TRUE)), k = 1)
    timed(choose_k(fit, 1:5))
  })
  wall <- vapply(runs, `[[`, 0, "wall")
  found <- vapply(runs, function(run) which.max(run$value$probability), 0)
  cat(sprintf(
    "choose_k, rates %-12s median %.2f s, slowest %.2f s of wall time; true k in %d of 10\n",
    toString(rates), stats::median(wall), max(wall), sum(found == length(rates))
  ))
}

file <- commandArgs(TRUE)[2]
if (!is.na(file)) {
  purchases <- utils::read.csv(file)
  over_seeds("textbook LDA", 1:10, function(seed) {
    fit_lda(ItemID ~ PersonID, purchases, k = 6, items = 1:120, alpha = 1, beta = 0.5, seed = seed)
  })
}
