# The default priors on simulated data: how often 90% intervals cover the truth, and how far
# posterior medians lie from the maximum likelihood, in posterior standard deviations. The second
# argument is the number of data sets per case.
source("bench/common.R")
source("tests/testthat/helper-models.R")
replications <- as.integer(c(commandArgs(TRUE)[-1], 100)[1])

# Each design has a formula, its data, and a signal of about unit size that the formula can express.
designs <- list(
  plain = function(n) list(~1, data.frame(row = seq_len(n)), numeric(n)),
  uncentred = function(n) {
    data <- data.frame(day = runif(n, 19000, 19200), till = gl(2, 1, n))
    list(~ day * till, data, (data$day - 19100) / 60 * c(1, -1)[data$till])
  },
  collinear = function(n) {
    data <- data.frame(list = rnorm(n, 500, 100))
    data$paid <- data$list - rnorm(n, 20, 1)
    list(~ list + paid, data, data$list - data$paid - 20)
  },
  skewed = function(n) {
    data <- data.frame(income = rlnorm(n, 10, 1))
    list(~income, data, (data$income - 3e4) / 1.5e5)
  },
  "rare level" = function(n) {
    data <- data.frame(region = factor(rep(1:3, c(0.6, 0.36, 0.04) * n)))
    list(~region, data, c(0, -0.5, 2)[data$region])
  }
)

# The trials or, for a Student, `nu`.
size <- function(law) if (is.null(law$nu)) 20 else 4

# A model's log likelihood in plain R. `p` holds a matrix of coefficients for each part.
likelihood <- function(p, x, y, law, zeros) {
  classes <- function(values) matrix(values, length(y), ncol(p$b), byrow = TRUE)
  m <- law$inverse(x %*% p$b)
  s <- classes(exp(p$dispersion))
  density <- matrix(law$d(y, m, s, size(law)), length(y))
  if (zeros == "hurdle" && !is.null(law$p)) {
    density <- density / (1 - law$p(0, m, s, size(law)))
  }
  odds <- exp(cbind(0, x %*% p$b_mixing))
  density <- rowSums(density * odds) / rowSums(odds)
  gate <- stats::plogis(x %*% p$gate)
  sum(log(switch(
    zeros,
    none = density,
    inflated = (1 - gate) * density + gate * (y == 0),
    hurdle = ifelse(y == 0, gate, (1 - gate) * density),
    zero_one = ifelse(y %in% 0:1, gate / 2, (1 - gate) * density)
  )))
}

draw_response <- function(p, x, law, zeros) {
  odds <- exp(cbind(0, x %*% p$b_mixing))
  class <- max.col(log(odds) - log(-log(stats::runif(length(odds)))), "first")
  m <- law$inverse(rowSums(x * t(p$b)[class, , drop = FALSE]))
  s <- exp(p$dispersion)[class]
  floor <- if (zeros == "hurdle" && !is.null(law$p)) law$p(0, m, s, size(law)) else 0
  y <- law$q(stats::runif(nrow(x), floor), m, s, size(law))
  edge <- if (zeros == "zero_one") stats::rbinom(nrow(x), 1, 0.5) else 0
  ifelse(zeros != "none" & stats::runif(nrow(x)) < stats::plogis(x %*% p$gate), edge, y)
}

# The same parameters under the names, and on the scales, that a fit reports.
as_reported <- function(p, columns, law, zeros) {
  k <- ncol(p$b)
  named <- function(values, stems, classes = seq_len(k)) {
    index <- if (k > 1 && !is.null(classes)) sprintf("[%d]", classes) else ""
    stats::setNames(c(values), outer(stems, index, paste0))
  }
  gate <- gate_names[[zeros]][1]
  plain <- length(columns) == 1
  stems <- function(part) paste0("b_", part, "_", columns)
  c(
    if (plain) named(law$inverse(p$b), law$location) else named(p$b, paste0("b_", columns)),
    if (!is.null(law$dispersion)) named(exp(p$dispersion), law$dispersion),
    if (k > 1) {
      weights <- proportions(exp(c(0, p$b_mixing)))[-1]
      if (plain) named(weights, "weight", 2:k) else named(p$b_mixing, stems("mixing"), 2:k)
    },
    if (zeros != "none") {
      if (plain) named(stats::plogis(p$gate), gate, NULL) else named(p$gate, stems(gate), NULL)
    }
  )
}

# `levels` are the components' linear predictors, where the signal is 0.
regression <- function(family, zeros, design, levels, dispersion = 1, shares = 1, n = 1000) {
  function() {
    law <- laws[[family]]
    made <- designs[[design]](n)
    data <- made[[2]]
    x <- stats::model.matrix(made[[1]], data)
    # In an orthonormal basis, optim() finds the maximum easily.
    basis <- qr.Q(qr(x)) * sqrt(n)
    along <- function(levels, size) crossprod(basis, outer(size * made[[3]], levels, `+`)) / n
    truth <- list(
      b = along(levels, 0.3),
      dispersion = log(rep_len(dispersion, length(levels))),
      b_mixing = along(log(shares[-1] / shares[1]), 0.3),
      gate = along(-1, -0.5)
    )
    data$y <- c(draw_response(truth, basis, law, zeros))
    response <- if (isTRUE(law$trials)) quote(cbind(y, 20 - y)) else quote(y)
    fit <- do.call(
      c(none = fit_mixture, inflated = fit_zip, hurdle = fit_hurdle, zero_one = fit_zoib)[[zeros]],
      c(
        list(stats::as.formula(call("~", response, made[[1]][[2]])), data, length(levels)),
        list(mixing = made[[1]], cores = 1),
        if (zeros != "zero_one") list(family = family),
        if (zeros != "none") stats::setNames(made[1], gate_names[[zeros]][1])
      )
    )
    loss <- function(values) -likelihood(utils::relist(values, truth), basis, data$y, law, zeros)
    scales <- pmin(1, 1 / sqrt(abs(diag(stats::optimHess(unlist(truth), loss)))))
    best <- stats::optim(unlist(truth), loss, method = "BFGS", control = list(parscale = scales))
    reported <- function(p) {
      parts <- c("b", "b_mixing", "gate")
      p[parts] <- lapply(p[parts], function(part) qr.coef(qr(x, tol = 1e-12), basis) %*% part)
      as_reported(p, sub("\\(Intercept\\)", "Intercept", colnames(x)), law, zeros)
    }
    list(fit = fit, truth = reported(truth), peer = reported(utils::relist(best$par, truth)))
  }
}

# Clusters far apart, so that each one's sample moments are its maximum likelihood.
measurements <- function(sizes, widths, rho, covariance = "full", columns = 4) {
  function() {
    units <- 10^seq(-3, 3, length.out = columns)
    clusters <- Map(
      function(size, width, place) {
        z <- matrix(rnorm(size * columns), size) %*% chol(rho + diag(1 - rho, columns))
        t((t(width * z) + 20 * place * (-1)^(seq_len(columns) %/% place)) * units)
      },
      sizes,
      widths,
      seq_along(sizes)
    )
    k <- length(sizes)
    fit <- fit_mixture(do.call(rbind, clusters), NULL, k, "gaussian", covariance = covariance)
    named <- function(sigma, correlation) {
      class <- if (k > 1) paste0(seq_len(k), ",") else ""
      c(
        stats::setNames(c(sigma), sprintf("sigma[%s%d]", rep(class, each = columns), 1:columns)),
        if (covariance != "diagonal") stats::setNames(correlation, sprintf("rho[%s1,2]", class))
      )
    }
    centred <- lapply(clusters, scale, scale = FALSE)
    if (covariance == "shared") {
      centred[] <- list(do.call(rbind, centred))
    }
    list(
      fit = fit,
      truth = named(outer(units, widths), rep(rho, k)),
      peer = named(
        vapply(centred, function(y) sqrt(colMeans(y^2)), units),
        vapply(centred, function(y) stats::cor(y)[1, 2], 0)
      )
    )
  }
}

latent_classes <- function() {
  p <- cbind(c(0.9, 0.8, 0.85, 0.1, 0.2, 0.7), c(0.1, 0.15, 0.3, 0.8, 0.95, 0.2))
  y <- matrix(stats::rbinom(12000, 1, t(p)[sample(2, 2000, TRUE, c(0.9, 0.1)), ]), 2000)
  loss <- function(x) {
    q <- matrix(stats::plogis(x[-1]), 6)
    -sum(log(exp(y %*% log(q) + (1 - y) %*% log(1 - q)) %*% stats::plogis(c(-x[1], x[1]))))
  }
  names <- c("weight[2]", sprintf("prob[%d,%d,2]", rep(1:2, each = 6), 1:6))
  best <- stats::optim(stats::qlogis(c(0.1, p)), loss, method = "BFGS")$par
  list(
    fit = fit_mixture(y, family = "categorical", cores = 1),
    truth = stats::setNames(c(0.1, p), names),
    peer = stats::plogis(best)
  )
}

# The `parts` of two Poisson or Gaussian regressions on an uncentred covariate. The likelihood takes
# it centred, and `truth` holds its parameters in the order of `names`.
with_parts <- function(family, part) {
  function() {
    data <- data.frame(day = runif(1000, 19000, 19200), class = sample(2, 1000, TRUE, 2:1))
    x <- (data$day - 19100) / 100
    truth <- c(0.5, 3, 0.4, if (part == "shared") 0.4 else -0.3, -3, -1, 2, -1, -0.7)
    at <- function(p) {
      list(
        eta = cbind(1, x) %*% rbind(p[1:2], p[if (part == "shared") c(3, 3) else 3:4]),
        sigma = exp(cbind(1, x) %*% rbind(p[5:6], p[7:8]))
      )
    }
    own <- lapply(at(truth), `[`, cbind(1:1000, data$class))
    data$y <- switch(family, poisson = rpois(1000, exp(own$eta)), rnorm(1000, own$eta, own$sigma))
    data$label <- ifelse(part == "known" & runif(1000) < 0.05, data$class, NA)
    loss <- function(p) {
      density <- with(at(p), {
        if (family == "poisson") dpois(data$y, exp(eta)) else dnorm(data$y, eta, sigma)
      })
      allowed <- is.na(data$label) | outer(data$label, 1:2, `==`)
      -sum(log((density * allowed) %*% stats::plogis(c(-p[9], p[9]))))
    }
    arguments <- list(shared = ~day, dispersion = ~day, known = ~label)[part]
    reported <- function(p) {
      slopes <- switch(part, shared = c(b_day = p[3]), known = c("b_day[" = p[3:4]), c(
        "b_day[" = p[3:4],
        "b_sigma_day[" = p[7:8]
      ))
      names(slopes) <- sub("([12])$", "\\1]", names(slopes))
      c(slopes / 100, "weight[2]" = stats::plogis(p[9]))
    }
    list(
      fit = do.call(fit_mixture, c(list(y ~ day, data, 2, family, cores = 1), arguments)),
      truth = reported(truth),
      peer = reported(stats::optim(truth, loss, method = "BFGS")$par)
    )
  }
}

# Two correlated measurements in far-apart units and a count, with a fifth of the cells missing.
mixed_columns <- function() {
  class <- sample(2, 1000, TRUE, c(0.8, 0.2))
  z <- matrix(rnorm(2000), 1000) %*% chol(0.9 + diag(0.1, 2)) + 2 * (class == 2)
  y <- cbind(z, rpois(1000, c(0.3, 12)[class]))
  y[runif(3000) < 0.2] <- NA
  density <- function(p) {
    sigma <- exp(p[3:4])
    u <- (y[, 1] - p[1]) / sigma[1]
    rho <- ifelse(is.na(u), 0, tanh(p[5]))
    second <- p[2] + rho * sigma[2] * replace(u, is.na(u), 0)
    terms <- cbind(
      dnorm(u, log = TRUE) - p[3],
      dnorm(y[, 2], second, sigma[2] * sqrt(1 - rho^2), log = TRUE),
      dpois(y[, 3], exp(p[6]), log = TRUE)
    )
    exp(rowSums(terms, na.rm = TRUE))
  }
  loss <- function(p) {
    -sum(log(cbind(density(p[1:6]), density(p[7:12])) %*% plogis(c(-1, 1) * p[13])))
  }
  units <- c(1e-3, 1e3)
  reported <- function(p) {
    own <- apply(matrix(p[1:12], 6), 2, function(p) {
      c(units * p[1:2], units * exp(p[3:4]), tanh(p[5]), exp(p[6]))
    })
    stems <- c("mu[%d,1]", "mu[%d,2]", "sigma[%d,1]", "sigma[%d,2]", "rho[%d,1,2]", "lambda[%d,3]")
    stats::setNames(c(own), sprintf(stems, rep(1:2, each = 6)))
  }
  truth <- c(0, 0, 0, 0, atanh(0.9), log(0.3), 2, 2, 0, 0, atanh(0.9), log(12), stats::qlogis(0.2))
  family <- c("gaussian", "gaussian", "poisson")
  list(
    fit = fit_mixture(t(t(y) * c(units, 1)), family = family, cores = 1),
    truth = reported(truth),
    peer = reported(stats::optim(truth, loss, method = "BFGS", control = list(fnscale = 1e3))$par)
  )
}

cases <- list(
  "poisson, uncentred" = regression("poisson", "none", "uncentred", 1),
  "poisson, rate 0.02" = regression("poisson", "none", "plain", log(0.02)),
  "poisson, rates 0.1 to 1e5" = regression("poisson", "none", "plain", c(-2.3, 4, 11.5), 1, 3:1),
  "poisson, share 0.5%" = regression("poisson", "none", "plain", c(1, 4), 1, c(199, 1), 4000),
  "poisson mixture, collinear" = regression("poisson", "none", "collinear", c(0.5, 3), 1, 2:1),
  "poisson inflated, skewed" = regression("poisson", "inflated", "skewed", 1.5),
  "poisson hurdle, rare level" = regression("poisson", "hurdle", "rare level", 1),
  "negbin, shape 0.05" = regression("negbin", "none", "collinear", 3, 0.05),
  "negbin, mean 1e5, shape 1,000" = regression("negbin", "none", "skewed", 11.5, 1000),
  "negbin inflated, uncentred" = regression("negbin", "inflated", "uncentred", 2.5, 3),
  "negbin hurdle, collinear" = regression("negbin", "hurdle", "collinear", 2, 2),
  "negbin1, mean 1e5, shape 1e-4" = regression("negbin1", "none", "skewed", 11.5, 1e-4),
  "negbin1 inflated, collinear" = regression("negbin1", "inflated", "collinear", 2.5, 1),
  "beta-binomial, phi 0.5" = regression("beta_binomial", "none", "uncentred", -1, 0.5),
  "beta-binomial hurdle, rare level" = regression("beta_binomial", "hurdle", "rare level", 0, 20),
  "student, sigmas 0.01 and 1" = regression("student", "none", "skewed", c(0, 9), c(0.01, 1), 1:2),
  "binomial, rare events" = regression("binomial", "none", "skewed", -5),
  "binomial mixture, uncentred" = regression("binomial", "none", "uncentred", c(-1.5, 1.5), 1, 1:2),
  "binomial inflated, rare level" = regression("binomial", "inflated", "rare level", -0.5),
  "binomial hurdle, collinear" = regression("binomial", "hurdle", "collinear", -1),
  "gaussian, sigma 0.001" = regression("gaussian", "none", "uncentred", 1e4, 1e-3),
  "gaussian, sigma 1,000" = regression("gaussian", "none", "rare level", 0, 1e3),
  "gaussian, sigmas 0.001 to 1,000" =
    regression("gaussian", "none", "plain", c(0, 10, 1e4), c(1e-3, 1, 1e3), c(1, 5, 5)),
  "gaussian, share 0.5%" = regression("gaussian", "none", "plain", c(0, 9), 1, c(199, 1), 4000),
  "gaussian mixture, skewed" = regression("gaussian", "none", "skewed", c(0, 5), c(1, 0.01), 2:1),
  "lognormal mixture, collinear" =
    regression("lognormal", "none", "collinear", c(-5, 8), c(0.02, 2), 1:2),
  "lognormal hurdle, uncentred" = regression("lognormal", "hurdle", "uncentred", 7, 1.5),
  "gamma, shape 0.1" = regression("gamma", "none", "rare level", 10, 0.1),
  "gamma, shapes 2 and 1e6" = regression("gamma", "none", "plain", c(0, 3), c(2, 1e6), c(9, 1)),
  "gamma hurdle, skewed" = regression("gamma", "hurdle", "skewed", -6, 4),
  "beta, phi 10 and 1e6" = regression("beta", "none", "plain", c(-1.5, 2), c(10, 1e6), c(4, 1)),
  "beta hurdle, collinear" = regression("beta", "hurdle", "collinear", -3, 200),
  "beta zero-one, uncentred" = regression("beta", "zero_one", "uncentred", 0.5, 8),
  "measurements, correlation 0.99" = measurements(60, 1, 0.99),
  "measurements, widths 1 to 0.001" = measurements(c(300, 200, 100), c(1, 0.1, 1e-3), 0.8),
  "measurements, shared" = measurements(c(150, 50), c(1, 1), 0.95, "shared"),
  "measurements, diagonal" = measurements(c(300, 60), c(1, 1e-3), 0, "diagonal"),
  "latent classes" = latent_classes,
  "mixed columns with holes" = mixed_columns,
  "shared slope" = with_parts("poisson", "shared"),
  "known classes" = with_parts("poisson", "known"),
  "covariates on sigma" = with_parts("gaussian", "dispersion")
)

one_trial <- function(case) {
  trial <- quietly(case())
  posterior <- summary(trial$fit, variable = names(trial$truth))
  c(
    covered = mean(posterior$q5 < trial$truth & trial$truth < posterior$q95),
    from_ml = mean(abs(posterior$median - trial$peer) / posterior$sd),
    converged = glance(trial$fit)$converged
  )
}

cases <- chosen(cases)
options(mc.cores = 1)
results <- parallel::mclapply(seq_along(cases), mc.cores = 2, function(i) {
  set.seed(2027 + i)
  rowMeans(replicate(replications, one_trial(cases[[i]])))
})
print(round(do.call(rbind, stats::setNames(results, names(cases))), 2))

# With little data or with separation: the central 90% of every prediction is finite, and in order.
sparse <- alist(
  "three rows, two slopes" = fit_mixture(y ~ x + z, few[1:3, ], k = 1),
  "complete separation" = fit_mixture(I(x > 0) ~ x, few, k = 1, family = "binomial"),
  "a level of zeros" = fit_zip(I(y * (shop == 1)) ~ shop | shop, few),
  "a level with no amounts" = fit_hurdle(I(exp(z) * (shop == 1)) ~ shop | shop, few, 1, "gamma"),
  "three lines through 12 rows" = fit_mixture(z ~ x, few, k = 3, family = "gaussian")
)
set.seed(1)
few <- data.frame(x = rnorm(12), z = rnorm(12), shop = gl(2, 6), y = rpois(12, 4))
for (name in names(chosen(sparse))) {
  fit <- quietly(eval(sparse[[name]]))
  ranges <- signif(vapply(predict(fit), range, numeric(2)), 2)
  cat(sprintf(
    "%-28s predictions %g to %g, intervals within %g to %g; converged: %s\n",
    name, ranges[1], ranges[2], ranges[3], ranges[6], glance(fit)$converged
  ))
}
