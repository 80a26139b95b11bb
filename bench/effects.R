# Random effects: our whole default call on one core, against glmmTMB's point estimate and against
# the sampling alone of brms's Stan program. `gap` is the largest distance of a coefficient's median
# from glmmTMB's estimate, in posterior standard deviations.
# Needs glmmTMB, lme4, brms, and cmdstanr with CmdStan. A second argument leaves brms out.
source("bench/common.R")

panel <- function(levels, rows) {
  id <- rep(seq_len(levels), each = rows)
  data <- data.frame(id, x = stats::rnorm(levels * rows), w = stats::rnorm(levels)[id])
  intercept <- stats::rnorm(levels, 0, 0.8)[id]
  slope <- stats::rnorm(levels, 0, 0.5)[id] + 0.3 * intercept
  eta <- 0.4 * data$x - 0.3 * data$w + intercept
  data$count <- stats::rpois(nrow(data), exp(0.7 + eta))
  data$yes <- stats::rbinom(nrow(data), 1, stats::plogis(eta + slope * data$x))
  data$inflated <- data$count * stats::rbinom(nrow(data), 1, 0.7)
  data
}

case <- function(formula, data, family, zi = NULL, stan = TRUE) as.list(environment())

set.seed(2027)
cases <- list(
  "Poisson panel, 4,000 rows" = case(count ~ x + w + (1 | id), panel(500, 8), "poisson"),
  "0/1 with slopes, 3,000 rows" = case(yes ~ x + w + (x | id), panel(200, 15), "binomial"),
  "ZINB, Owls" = case(
    SiblingNegotiation ~ FoodTreatment * SexParent + offset(logBroodSize) + (1 | Nest),
    public_data("Owls", "glmmTMB"),
    "negbin",
    ~1
  ),
  "ZINB, Salamanders" = case(
    count ~ spp + mined + (1 | site),
    public_data("Salamanders", "glmmTMB"),
    "negbin",
    ~mined
  ),
  "crossed, VerbAgg" = case(
    yes ~ Anger + btype + situ + (1 | id) + (1 | item),
    subset(transform(lme4::VerbAgg, yes = as.integer(r2 == "Y")), as.integer(id) > 166),
    "binomial"
  ),
  "ZIP, 200,000 rows" = case(inflated ~ x + w + (1 | id), panel(2e4, 10), "poisson", ~1, FALSE)
)

ours <- function(case, seed) {
  fitter <- if (is.null(case$zi)) fit_mixture else function(...) fit_zip(..., zi = case$zi)
  timed(fitter(case$formula, case$data, k = 1, family = case$family, seed = seed, cores = 1))
}

point_estimate <- function(case) {
  family <- if (case$family == "negbin") glmmTMB::nbinom2 else case$family
  timed(glmmTMB::glmmTMB(case$formula, case$data, family, ziformula = case$zi %||% ~0))
}

# One chain of Stan's default length. Its own clock leaves out compiling and start-up.
stan_rate <- function(case) {
  family <- c(poisson = "poisson", binomial = "bernoulli", negbin = "zero_inflated_negbinomial")
  zi <- if (!is.null(case$zi)) stats::update(case$zi, zi ~ .)
  formula <- do.call(brms::bf, c(list(case$formula), zi))
  arguments <- list(formula, case$data, family = brms::brmsfamily(family[[case$family]]))
  cache <- tools::R_user_dir("mazeru", "cache")
  code <- cmdstanr::write_stan_file(do.call(brms::stancode, arguments), cache)
  data <- unclass(do.call(brms::standata, arguments))
  utils::capture.output(fit <- quietly({
    cmdstanr::cmdstan_model(code)$sample(data, seed = 1, chains = 1, refresh = 0)
  }))
  draws <- posterior::subset_draws(fit$draws(), "^(b|sd|r|shape|lp)", regex = TRUE)
  min(unlist(posterior::summarise_draws(draws, "ess_bulk", "ess_tail")[-1])) /
    fit$time()$chains$total
}

compare <- function(case) {
  seeds <- if (case$stan) 1:3 else 1
  runs <- lapply(seeds, ours, case = case)
  peers <- lapply(seeds, function(seed) point_estimate(case))
  seconds <- function(runs) stats::median(vapply(runs, `[[`, 0, "cpu"))
  rate <- function(run) least_ess(run$value) / run$cpu
  estimates <- glmmTMB::fixef(peers[[1]]$value)$cond
  own <- summary(runs[[1]]$value)[seq_along(estimates), ]
  row <- data.frame(
    seconds = seconds(runs),
    over_glmmTMB = seconds(runs) / seconds(peers),
    gap = max(abs(own$median - estimates) / own$sd),
    converged = all(vapply(runs, function(run) is_converged(run$value), TRUE)),
    ess_per_second = stats::median(vapply(runs, rate, 0)),
    stan = if (case$stan && length(commandArgs(TRUE)) < 2) stan_rate(case) else NA
  )
  transform(row, over_stan = ess_per_second / stan)
}

# The first call of each loads its code.
invisible(list(ours(cases[[3]], 1), point_estimate(cases[[3]])))
print(do.call(rbind, lapply(chosen(cases), compare)), digits = 3)
