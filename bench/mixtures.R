# The smallest ESS, bulk or tail, per CPU second: our whole call on one core, against a peer's
# sampling alone.
# Needs cmdstanr with CmdStan, bayesm, pscl and AER.
source("bench/common.R")

ours <- function(call) {
  runs <- vapply(
    1:5,
    function(seed) {
      run <- timed(eval(rlang::call_modify(call, seed = seed, cores = 1)))
      summary <- summary(run$value)
      c(min(summary$ess_bulk, summary$ess_tail, na.rm = TRUE) / run$cpu, run$cpu, max(summary$rhat))
    },
    numeric(3)
  )
  c(
    ess_per_second = stats::median(runs[1, ]),
    seconds = stats::median(runs[2, ]),
    rhat = max(runs[3, ])
  )
}

smallest_ess <- function(draws) {
  min(unlist(posterior::summarise_draws(draws, "ess_bulk", "ess_tail")[-1]))
}

# Four chains with Stan's defaults. Stan's own clock leaves out compiling, start-up and reading
# draws.
stan <- function(file, data, init = 2, ...) {
  model <- cmdstanr::cmdstan_model(
    file.path("bench/stan", file),
    dir = tools::R_user_dir("mazeru", "cache"),
    stanc_options = list("O1")
  )
  stats::median(vapply(
    1:3,
    function(seed) {
      utils::capture.output(
        fit <- quietly(model$sample(data, seed = seed, init = init, refresh = 0, ...))
      )
      smallest_ess(fit$draws()) / sum(fit$time()$chains$total)
    },
    0
  ))
}

stan_poisson <- function(y) {
  table <- table(y)
  data <- list(N = length(table), y = as.numeric(names(table)), frequency = as.numeric(table))
  stan("poisson_table.stan", data, init = function() list(lambda = c(2, 9), weight = 0.7))
}

stan_zero_inflated <- function(formula, data, negbin) {
  x <- scale(stats::model.matrix(formula, data)[, -1])
  y <- data[[all.vars(formula)[1]]]
  stan(
    "zero_inflated.stan",
    init = 0.5,
    list(
      P = ncol(x),
      N_zero = sum(y == 0),
      N_positive = sum(y > 0),
      x_zero = x[y == 0, ],
      x_positive = x[y > 0, ],
      y = y[y > 0],
      negbin = negbin
    )
  )
}

stan_family <- function(family, y) {
  count <- if (family %in% 2:3) y else numeric(length(y))
  data <- list(N = length(y), P = ncol(x), x = x, y = y, count = count, trials = rep(20, length(y)))
  stan("families.stan", c(data, family = family), init = 0.5)
}

stan_shared_known <- function(data) {
  known <- list(N = nrow(data), known = tabulate(data$segment))
  data <- c(data[order(data$segment), c("y", "x", "z")], known)
  stan("shared_known.stan", data, init = function() list(a = c(0.5, 2), b = c(0, 0), shared = 0))
}

# Every chain starts at our own medians, so that they agree on the labels.
stan_columns <- function(table) {
  start <- quietly(coef(fit_mixture(table, family = attr(table, "family"))))
  filled <- lapply(table[1:3], function(y) replace(y, is.na(y), 0))
  data <- list(
    N = nrow(table),
    L = 3,
    y = rbind(filled[[1]], filled[[2]]),
    count = filled[[3]],
    answer = vapply(letters[1:3], function(level) table[[4]] %in% level + 0, numeric(nrow(table))),
    seen = t(!is.na(table[1:3])) + 0
  )
  named <- function(stem) matrix(start[startsWith(names(start), stem)], 2)
  stan("columns.stan", data, init = function() {
    ln_lambda <- c(log(named("lambda")))
    list(mu = named("mu"), sigma = named("sigma"), ln_lambda = ln_lambda, rho = c(0, 0))
  })
}

# One chain of 5,000 on standardised data, sorted by the first mean; the first fifth is warm-up. The
# best of three, since a run can stick in a poor mode.
bayesm <- function(y, k) {
  max(vapply(
    1:3,
    function(seed) {
      set.seed(seed)
      utils::capture.output(
        run <- timed(bayesm::rnmixGibbs(
          list(y = scale(as.matrix(y))),
          list(ncomp = k),
          list(R = 5000, nprint = 0)
        ))
      )
      draws <- t(vapply(
        1001:5000,
        function(i) {
          parts <- lapply(run$value$nmix$compdraw[[i]], function(part) {
            c(part$mu, sqrt(colSums(solve(part$rooti)^2)))
          })
          order <- order(vapply(parts, `[`, 0, 1))
          c(unlist(parts[order]), run$value$nmix$probdraw[i, order])
        },
        numeric(k * (2 * NCOL(y) + 1))
      ))
      smallest_ess(posterior::as_draws_matrix(draws)) / run$cpu
    },
    0
  ))
}

dir.create(tools::R_user_dir("mazeru", "cache"), recursive = TRUE, showWarnings = FALSE)
set.seed(1)
counts <- function(n) stats::rpois(n, sample(c(2, 9), n, replace = TRUE, prob = c(0.7, 0.3)))
few <- counts(2000)
many <- counts(1e6)
three <- stats::rnorm(1e4, sample(c(-4, 0, 5), 1e4, replace = TRUE))
small <- clusters(200, 5, 3)
large <- clusters(1e4, 5, 3)
small_near <- clusters(200, 5, 3, distance = 1)
large_near <- clusters(1e4, 5, 3, distance = 1)
articles <- public_data("bioChemists", "pscl")
visits <- public_data("NMES1988", "AER")[c(
  "visits",
  "hospital",
  "health",
  "chronic",
  "gender",
  "school",
  "insurance"
)]
x <- matrix(stats::rnorm(6000), 2000)
eta <- drop(x %*% c(0.4, -0.3, 0.2))
heavy <- eta + stats::rt(2000, 4)
chance <- stats::plogis(eta)
hits <- stats::rbinom(2000, 20, stats::rbeta(2000, 8 * chance, 8 * (1 - chance)))
clumped <- stats::rnbinom(2000, 0.5 * exp(1 + eta), mu = exp(1 + eta))
fanned <- stats::rnorm(2000, eta, exp(eta))
class <- sample(2, 2000, TRUE)
surveyed <- data.frame(x = x[, 1], z = x[, 2], segment = replace(class, -(1:100), NA))
ln_rate <- c(0.5, 2)[class] + c(0.4, -0.2)[class] * x[, 1] + 0.3 * x[, 2]
surveyed$y <- stats::rpois(2000, exp(ln_rate))
customers <- customer_table(2000, 4, 2, counts = 1)
rates <- c(lambda ~ cauchy(0, 10), weight ~ dirichlet(1))

cases <- list(
  "Poisson mixture, n = 2,000" = alist(fit_mixture(few, prior = rates), stan_poisson(few)),
  "Poisson mixture, n = 1,000,000" = alist(fit_mixture(many, prior = rates), stan_poisson(many)),
  "ZIP regression, bioChemists" = alist(
    fit_zip(art ~ . | ., articles),
    stan_zero_inflated(art ~ ., articles, 0)
  ),
  "ZINB regression, NMES1988" = alist(
    fit_zip(visits ~ . | ., visits, family = "negbin"),
    stan_zero_inflated(visits ~ ., visits, 1)
  ),
  "Parts: student" = alist(
    fit_mixture(heavy ~ x, k = 1, family = "student"),
    stan_family(1, heavy)
  ),
  "Parts: beta_binomial" = alist(
    fit_mixture(cbind(hits, 20 - hits) ~ x, k = 1, family = "beta_binomial"),
    stan_family(2, hits)
  ),
  "Parts: negbin1" = alist(
    fit_mixture(clumped ~ x, k = 1, family = "negbin1"),
    stan_family(3, clumped)
  ),
  "Parts: dispersion" = alist(
    fit_mixture(fanned ~ x, k = 1, family = "gaussian", dispersion = ~x),
    stan_family(4, fanned)
  ),
  "Parts: shared and known" = alist(
    fit_mixture(y ~ x, surveyed, shared = ~z, known = ~segment),
    stan_shared_known(surveyed)
  ),
  "Parts: mixed columns" = alist(
    fit_mixture(customers, family = attr(customers, "family")),
    stan_columns(customers)
  ),
  "Gaussian, faithful" = alist(
    fit_mixture(faithful$waiting, family = "gaussian"),
    bayesm(faithful$waiting, 2)
  ),
  "Gaussian, k = 3, n = 10,000" = alist(
    fit_mixture(three, k = 3, family = "gaussian"),
    bayesm(three, 3)
  ),
  "5 overlapping, n = 200" = alist(
    fit_mixture(small_near, k = 3, family = "gaussian"),
    bayesm(small_near, 3)
  ),
  "5 overlapping, n = 10,000" = alist(
    fit_mixture(large_near, k = 3, family = "gaussian"),
    bayesm(large_near, 3)
  ),
  "5 measurements, n = 200" = alist(
    fit_mixture(small, k = 3, family = "gaussian"),
    bayesm(small, 3)
  ),
  "5 measurements, n = 10,000" = alist(
    fit_mixture(large, k = 3, family = "gaussian"),
    bayesm(large, 3)
  )
)
for (name in names(chosen(cases))) {
  own <- ours(cases[[name]][[1]])
  peer <- eval(cases[[name]][[2]])
  cat(sprintf(
    "%-32s %7.0f ESS/s in %.3f s, R-hat %.3f; peer %7.1f; ratio %.1f\n",
    name,
    own[["ess_per_second"]],
    own[["seconds"]],
    own[["rhat"]],
    peer,
    own[["ess_per_second"]] / peer
  ))
}

# The whole posterior on two cores, against the wall time of a point estimate.
points <- list(
  "pscl: ZIP, bioChemists" = alist(
    fit_zip(art ~ . | ., articles, cores = 2),
    pscl::zeroinfl(art ~ . | ., articles)
  ),
  "pscl: ZINB, NMES1988" = alist(
    fit_zip(visits ~ . | ., visits, family = "negbin", cores = 2),
    pscl::zeroinfl(visits ~ . | ., visits, dist = "negbin")
  )
)
for (name in names(chosen(points))) {
  wall <- vapply(
    points[[name]],
    function(call) stats::median(replicate(7, timed(eval(call))$wall)),
    0
  )
  cat(sprintf(
    "%-32s %.3f s against %.3f s: %.1f times its time\n",
    name,
    wall[1],
    wall[2],
    wall[1] / wall[2]
  ))
}
