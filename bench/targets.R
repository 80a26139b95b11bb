# Hard cases: CPU seconds on one core, and convergence over seeds. The optional second argument is a
# CSV file of `PersonID` and `ItemID`, such as the LDA example of Kentaro Matsuura's book on Stan
# and R.
source("bench/common.R")
suppressPackageStartupMessages(library(mclust))
options(mc.cores = 1)

over_seeds <- function(name, seeds, fit, peer = NULL) {
  if (length(chosen(stats::setNames(nm = name))) == 0) {
    return(invisible())
  }
  runs <- lapply(seeds, function(seed) timed(fit(seed)))
  cpu <- vapply(runs, `[[`, 0, "cpu")
  converged <- vapply(runs, FUN.VALUE = TRUE, function(run) {
    all((if (is.data.frame(run$value)) run$value else glance(run$value))$converged)
  })
  cat(sprintf(
    "%-32s median %.2f s, slowest %.2f s; converged in %d of %d seeds%s\n",
    name, stats::median(cpu), max(cpu), sum(converged), length(seeds),
    if (missing(peer)) "" else sprintf("; Mclust %.2f s", timed(peer)$cpu)
  ))
}

normals <- function(y, k) function(seed) fit_mixture(y, k = k, family = "gaussian", seed = seed)
classes <- function(y, k) function(seed) fit_mixture(y, k = k, family = "categorical", seed = seed)

tables <- list(penguins = penguins(), diabetes = public_data("diabetes", "mclust")[-1])
for (name in names(tables)) {
  compare <- function(seed) choose_k(normals(tables[[name]], 1)(seed), 1:5)
  over_seeds(paste("choose_k,", name), 1:5, compare, Mclust(tables[[name]], verbose = FALSE))
}
set.seed(3)
ten <- islands(6000, 10, 5, stats::rgamma(10, 3) + 1, distance = 4)
over_seeds("ten clusters", 1:5, normals(ten, 10), Mclust(ten, 10, verbose = FALSE))
set.seed(1)
over_seeds("20,000 rows, a spare component", 1:5, normals(stats::rnorm(20000, c(0, 5)), 3))
over_seeds("100 items, k = 4", 1:5, classes(answers(2000, 100, 4), 4))
over_seeds("40 items, k = 8", 1:5, classes(answers(2000, 40, 8), 8))
over_seeds("5 overlapping measurements", 1:5, normals(clusters(200, 5, 3, distance = 1), 3))
amounts <- matrix(stats::rgamma(1200, rep(c(8, 3, 2, 2, 3, 8, 5, 2), each = 150)), 300)
over_seeds("percentages", 1:5, normals(round(100 * proportions(amounts, 1)), 2))

galaxies <- replace(MASS::galaxies / 1000, 78, 26.96)
priors <- list(
  "galaxies, inv_gamma" = c(sigma^2 ~ inv_gamma(3, 20), weight ~ dirichlet(1)),
  "galaxies, lognormal" = c(sigma ~ lognormal(0.5, 1), weight ~ dirichlet(2))
)
for (name in names(priors)) {
  prior <- c(mu ~ normal(20, 10), priors[[name]])
  over_seeds(name, 1:20, function(seed) {
    fit_mixture(galaxies, k = 3, family = "gaussian", prior = prior, seed = seed)
  })
}

file <- commandArgs(TRUE)[2]
if (!is.na(file)) {
  purchases <- utils::read.csv(file)
  over_seeds("textbook LDA", 1:10, function(seed) {
    fit_lda(ItemID ~ PersonID, purchases, k = 6, items = 1:120, alpha = 1, beta = 0.5, seed = seed)
  })
}
