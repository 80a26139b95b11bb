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
