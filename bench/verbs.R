# Every model through every verb at three sizes, on fresh data and two cores: seconds, and the peak
# memory that the process adds. Each fit runs in a new process. Peak memory is read from Linux.
# Needs pscl, flexmix, mclust and topicmodels.
source("bench/common.R")

make_rows <- function(n, covariates = 2, levels = 3, k = 2) {
  class <- sample(k, n, replace = TRUE)
  data <- as.data.frame(matrix(rnorm(n * covariates), n))
  data$f <- factor(sample(levels, n, replace = TRUE))
  eta <- 0.3 * data$V1 + 1.5 * class - 1
  kept <- runif(n) > plogis(0.5 * data$V2 - 1)
  cbind(
    data,
    data.frame(
      count = rpois(n, exp(eta)),
      buys = rpois(n, exp(0.3 * data$V1 + 1)) * kept,
      spread = rnbinom(n, 2, mu = exp(eta)) * kept,
      plain = rpois(n, 4^class / 2),
      wide = rnbinom(n, 20, mu = 100^class),
      wins = rbinom(n, 20, plogis(eta - 1)) * kept,
      real = rnorm(n, 4 * eta),
      amount = rgamma(n, 20, 20 / exp(eta)) * kept,
      share = ifelse(kept, rbeta(n, 10 * plogis(eta), 10 * plogis(-eta)), rbinom(n, 1, 0.4))
    )
  )
}
make_panel <- function(n) {
  id <- rep(seq_len(n / 20), each = 20)
  price <- rnorm(n)
  data.frame(
    id,
    price,
    y = rpois(n, exp(c(-1, 0.5, 1.5)[id %% 3 + 1] - c(0.6, 0.3, 0.1)[id %% 3 + 1] * price))
  )
}
make_choices <- function(n) {
  data <- data.frame(id = rep(seq_len(n / 40), each = 40), trip = rep(seq_len(n / 4), each = 4))
  data[c("price", "quality")] <- rnorm(2 * n)
  utility <- data$quality - (data$id %% 3) * data$price - log(rexp(n))
  cbind(data, chosen = utility == ave(utility, data$trip, FUN = max))
}
make_answers <- function(n) as.data.frame(matrix(rbinom(8 * n, 1, c(0.2, 0.8)), n))
ten <- stats::reformulate(paste0("V", 1:10))

# The usual size, the data, our call, and the fastest peer that fits the same model: a point
# estimate.
model <- function(usual, ...) c(list(usual), as.list(substitute(list(...)))[-1])
models <- list(
  "Poisson mixture" = model(1e6, make_rows(n)["plain"], fit_mixture(plain ~ 1, data)),
  "k = 6" = model(1e5, make_rows(n, k = 6), fit_mixture(plain ~ 1, data, k = 6)),
  "many distinct counts" = model(1e4, make_rows(n), fit_mixture(wide ~ 1, data, family = "negbin")),
  "ZIP, 10 covariates" = model(
    1e5,
    make_rows(n, 10),
    fit_zip(update(ten, buys ~ .), data, zi = ten),
    pscl::zeroinfl(update(ten, buys ~ .), data)
  ),
  "ZIP, 100 levels" = model(
    5e3,
    make_rows(n, levels = 100),
    fit_zip(buys ~ f + V1, data),
    pscl::zeroinfl(buys ~ f + V1 | 1, data)
  ),
  "negbin hurdle" = model(
    5e3,
    make_rows(n),
    fit_hurdle(spread ~ V1 + f | V2, data, family = "negbin"),
    pscl::hurdle(spread ~ V1 + f | V2, data, dist = "negbin")
  ),
  "Poisson regressions" = model(
    5e3,
    make_rows(n),
    fit_mixture(count ~ V1 + f, data, mixing = ~V2),
    flexmix::flexmix(
      count ~ V1 + f,
      data,
      k = 2,
      model = flexmix::FLXMRglm(family = "poisson"),
      concomitant = flexmix::FLXPmultinom(~V2)
    )
  ),
  "Gaussian regressions" = model(
    5e3,
    make_rows(n),
    fit_mixture(real ~ V1, data, family = "gaussian"),
    flexmix::flexmix(real ~ V1, data, k = 2)
  ),
  "ZI binomial" = model(
    5e3,
    make_rows(n),
    fit_zip(cbind(wins, 20 - wins) ~ V1, data, k = 2, family = "binomial")
  ),
  "gamma hurdle" = model(5e3, make_rows(n), fit_hurdle(amount ~ V1, data, k = 2, family = "gamma")),
  "lognormal hurdle" = model(
    5e3,
    make_rows(n),
    fit_hurdle(amount ~ V1, data, k = 2, family = "lognormal")
  ),
  "zero-one beta" = model(5e3, make_rows(n), fit_zoib(share ~ V1, data, zoi = ~V2)),
  "panel, k = 3" = model(2e4, make_panel(n), fit_mixture(y ~ price, data, k = 3, group = ~id)),
  "random intercepts" = model(2e4, make_panel(n), fit_mixture(y ~ price + (1 | id), data, k = 1)),
  "choice, k = 3" = model(
    2e4,
    make_choices(n),
    fit_choice(chosen ~ price + quality, data, set = ~trip, k = 3, group = ~id)
  ),
  "hierarchical logit" = model(
    1e4,
    make_choices(n),
    fit_choice(chosen ~ price + quality + (price | id), data, set = ~trip)
  ),
  "5 measurements" = model(
    2e3,
    clusters(n, 5, 3),
    fit_mixture(data, k = 3, family = "gaussian"),
    mclust::Mclust(data, 3, "VVV", verbose = FALSE)
  ),
  "latent classes" = model(5e3, make_answers(n), fit_mixture(data, family = "categorical")),
  "shared and known" = model(
    5e3,
    transform(make_rows(n), segment = ifelse(seq_len(n) %% 20 == 0, real > 5, NA)),
    fit_mixture(count ~ V1, data, shared = ~f, known = ~segment)
  ),
  "Student, dispersion" = model(
    5e3,
    make_rows(n),
    fit_mixture(real ~ V1, data, family = "student", dispersion = ~V2)
  ),
  "ZI negbin1" = model(5e3, make_rows(n), fit_zip(spread ~ V1, data, family = "negbin1")),
  "ZI beta-binomial" = model(
    5e3,
    make_rows(n),
    fit_zip(cbind(wins, 20 - wins) ~ V1, data, family = "beta_binomial")
  ),
  "12 mixed columns, k = 5" = model(
    1e4,
    customer_table(n, 12, 5),
    fit_mixture(data, k = 5, family = attr(data, "family"))
  ),
  "LDA" = model(
    2e4,
    simulate_lda(n / 20, 500, 10, 0.2, 0.05, 20)$data,
    fit_lda(item ~ customer, data, k = 10),
    topicmodels::LDA(unclass(table(data$customer, data$item)), 10, "Gibbs")
  )
)

verbs <- alist(
  print = utils::capture.output(fit),
  summary = summary(fit),
  tidy = list(tidy(fit), glance(fit), coef(fit)),
  draws = posterior::as_draws_array(fit),
  replicates = posterior_predict(fit, ndraws = 10),
  log_lik = log_lik(fit, ndraws = 10),
  predict = predict(fit),
  augment = augment(fit),
  loo = loo(fit),
  waic = waic(fit),
  plots = lapply(list(plot(fit), plot_model(fit)), ggplot2::ggplot_build),
  pp_check = ggplot2::ggplot_build(bayesplot::pp_check(fit, ndraws = 2, resp = 1)),
  # Topic models have none of the rest.
  epred = posterior_epred(fit, ndraws = 10),
  simulate = stats::simulate(fit),
  fitted = fitted(fit),
  membership = membership(fit),
  profiles = class_profiles(fit),
  residuals = residuals(fit, "quantile"),
  evidence = log_evidence(fit)
)

measure <- function(model, n) {
  megabytes <- function(field) {
    as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
  }
  set.seed(n)
  data <- eval(model[[2]])
  gc()
  cat("5", file = "/proc/self/clear_refs")
  before <- megabytes("VmRSS")
  run <- timed(eval(model[[3]]))
  fit <- run$value
  result <- c(n = n, fit = run$wall, fit_mb = megabytes("VmHWM") - before)
  seconds <- vapply(
    if (inherits(fit, "mazeru_lda")) verbs[1:12] else verbs,
    function(verb) {
      # The first touch of fresh memory is slow, and would blur the short times.
      first <- timed(eval(verb))$wall
      if (first < 4) min(first, timed(eval(verb))$wall) else first
    },
    0
  )
  c(
    result,
    stats::setNames(seconds[names(verbs)], names(verbs)),
    all_mb = megabytes("VmHWM") - before,
    rhat = glance(fit)$max_rhat,
    peer = if (length(model) > 3 && n <= 1e5) timed(eval(model[[4]]))$wall else NA
  )
}

options(mc.cores = 2, width = 250)
invisible(lapply(c("bayesplot", "posterior", "flexmix", "pscl"), loadNamespace))
suppressPackageStartupMessages(library(mclust))
for (name in names(chosen(models))) {
  table <- t(sapply(models[[name]][[1]] * c(0.1, 1, 10), function(n) {
    parallel::mccollect(parallel::mcparallel(measure(models[[name]], n)))[[1]]
  }))
  cat(name, "\n")
  print(as.data.frame(round(table, 3)), row.names = FALSE)
  # Below a hundredth of a second, the clock and the garbage collector decide.
  costs <- table[, c("fit", "fit_mb", names(verbs), "all_mb")]
  growth <- apply(costs[-1, ] / pmax(costs[-3, ], 0.01), 2, max)
  steepest <- round(utils::head(sort(growth, decreasing = TRUE), 3), 1)
  cat("Steepest growth with ten times the rows:", toString(paste(names(steepest), steepest)), "\n")
}
