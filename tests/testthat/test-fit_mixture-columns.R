customers <- withr::with_seed(1, {
  class <- sample(2, 300, TRUE, c(0.6, 0.4))
  x <- rnorm(300)
  noise <- matrix(rnorm(900), 300) %*% chol(0.3 * diag(3) + 0.7)
  whole <- data.frame(
    age = 40 + 15 * class + 5 * noise[, 1] + x,
    visits = rpois(300, exp(class + 0.2 * x)) * rbinom(300, 1, 0.8),
    spend = 100 * (noise[, 2] - 3 * class),
    plan = ifelse(runif(300) < c(0.8, 0.2)[class], "basic", sample(c("gold", "plus"), 300, TRUE)),
    height = noise[, 3]
  )
  holed <- lapply(whole, function(y) replace(y, runif(300) < 0.15, NA))
  segment <- replace(c("a", "b")[class], -(1:30), NA)
  data.frame(holed, x, id = rep(1:100, 3), n = 1:2, segment)
})
columns <- cbind(age, visits, spend, plan, height) ~ 1
kinds <- function(real = "gaussian") c(real, "poisson", real, "categorical", real)

# One class's mean vectors and covariance matrix of the measurements, from a draw's named values.
measurement_moments <- function(values, k, data) {
  value <- function(name, ...) unname(values[sprintf("%s[%s]", name, paste(k, ..., sep = ","))])
  at <- c(1, 3, 5)
  correlation <- outer(at, at, function(a, b) value("rho", pmin(a, b), pmax(a, b)))
  diag(correlation) <- 1
  slopes <- value("b_x", at)
  list(
    mu = if (anyNA(slopes)) {
      outer(rep(1, nrow(data)), value("mu", at))
    } else {
      cbind(1, data$x) %*% rbind(value("b_Intercept", at), slopes)
    },
    covariance = correlation * outer(value("sigma", at), value("sigma", at))
  )
}

# Each row's weight times its density in class `k`.
class_density <- function(values, k, data) {
  value <- function(name, ...) unname(values[sprintf("%s[%s]", name, paste(k, ..., sep = ","))])
  moments <- measurement_moments(values, k, data)
  deviations <- as.matrix(data[c(1, 3, 5)]) - moments$mu
  nu <- value("nu")
  measured <- apply(deviations, 1, function(d) {
    seen <- !is.na(d)
    p <- sum(seen)
    covariance <- moments$covariance[seen, seen, drop = FALSE]
    q <- if (p > 0) mahalanobis(d[seen], FALSE, covariance) else 0
    normal <- exp(-q / 2) / (2 * pi)^(p / 2)
    t <- gamma((nu + p) / 2) / gamma(nu / 2) / (nu * pi)^(p / 2) * (1 + q / nu)^(-(nu + p) / 2)
    (if (is.na(nu)) normal else t) / sqrt(det(covariance))
  })
  rate <- value("lambda", 2)
  if (is.na(rate)) rate <- exp(value("b_Intercept", 2) + value("b_x", 2) * data$x)
  zi <- c(stats::na.omit(values["zi[2]"]), 0)[[1]]
  count <- zi * (data$visits == 0) + (1 - zi) * dpois(data$visits, rate)
  answer <- value("prob", 4, match(data$plan, c("basic", "gold", "plus")))
  unname(apply(cbind(value("weight"), measured, count, answer), 1, prod, na.rm = TRUE))
}

test_that("mixed columns with holes have the likelihood that plain R gives", {
  fits <- list(
    quick(fit_mixture, columns, customers, family = kinds()),
    quick(fit_mixture, update(columns, . ~ x), customers, family = kinds()),
    quick(fit_zip, update(columns, . ~ x), customers, k = 2, family = kinds("student"))
  )
  for (fit in fits) {
    values <- as.matrix(fit)[7, ]
    density <- sapply(1:2, class_density, values = values, data = customers)
    expect_equal(c(log_lik(fit, draw_ids = 7)), log(rowSums(density)))
    expect_equal(membership(fit, draw_ids = 7)$p_1, density[, 1] / rowSums(density))
    expect_equal(log_lik(fit, customers[9:1, ]), log_lik(fit)[, 9:1])
  }
  named <- stats::setNames(kinds(), all.vars(columns))[5:1]
  expect_identical(quick(fit_mixture, columns, customers, family = named)$draws, fits[[1]]$draws)
})

test_that("a missing cell is filled from the rest of its row", {
  row <- transform(customers[which(stats::complete.cases(customers[1:5]))[1], ], spend = NA)
  for (real in c("gaussian", "student")) {
    fit <- quick(fit_mixture, update(columns, . ~ x), customers, family = kinds(real))
    values <- as.matrix(fit)[7, ]
    grid <- seq(-3000, 2000, 2)
    candidates <- transform(row[rep(1, length(grid)), ], spend = grid)
    chance <- proportions(rowSums(sapply(1:2, class_density, values = values, data = candidates)))
    mean <- sum(chance * grid)
    expect_equal(fitted(fit, row, resp = "spend", draw_ids = 7), mean, tolerance = 1e-4)
    expect_equal(fitted(fit, row[-3], resp = "spend"), fitted(fit, row, resp = "spend"))
    set.seed(1)
    drawn <- posterior_predict(fit, row[rep(1, 20000), ], draw_ids = 7, resp = "spend")
    cuts <- grid[findInterval(c(0.02, 0.5, 0.9), cumsum(chance))]
    expect_near(ecdf(drawn)(cuts + 1), cumsum(chance)[match(cuts, grid)], 0.015)
  }
  row[c("spend", "plan")] <- list(-500, NA)
  chance <- rowSums(sapply(1:2, class_density, values = values, data = transform(
    row[c(1, 1, 1), ],
    plan = c("basic", "gold", "plus")
  )))
  got <- predict(fit, row, "prob", resp = "plan", draw_ids = 7)
  expect_equal(unlist(got, use.names = FALSE), proportions(chance))
})

test_that("penguins with holes and an island all get a class, and intervals cover the holes", {
  penguins <- as.data.frame(public_data("penguins", "palmerpenguins"))
  set.seed(1)
  holed <- penguins[2:6]
  holed[matrix(runif(344 * 5) < 0.15, 344) & !is.na(penguins$body_mass_g)] <- NA
  fit <- fit_mixture(holed, k = 3, family = c("categorical", rep("gaussian", 4)), seed = 1)
  expect_converged(fit)
  classes <- membership(fit)$class
  expect_false(anyNA(classes))
  expect_gt(sum(apply(table(classes, penguins$species), 1, max)), 320)
  filled <- predict(fit, type = "prediction")
  covered <- unlist(lapply(names(holed)[-1], function(name) {
    inside <- penguins[[name]] > filled[[paste0("lower.", name)]] &
      penguins[[name]] < filled[[paste0("upper.", name)]]
    inside[is.na(holed[[name]])]
  }))
  expect_near(mean(covered, na.rm = TRUE), 0.9, 0.06)
})

test_that("outliers among Student measurements do not become a class", {
  set.seed(1)
  class <- rep(1:2, 150)
  y <- rbind(matrix(rnorm(900), 300) + 4 * class, matrix(rnorm(36, 0, 60), 12))
  fit <- fit_mixture(y, family = "student", seed = 1)
  expect_converged(fit)
  expect_gt(sum(apply(table(membership(fit)$class[1:300], class), 1, max)), 295)
})

test_that("each of several responses has its own zero part, in its replicates too", {
  data <- transform(customers, amount = exp(height) * (id %% 3 > 0))
  family <- c("negbin", "lognormal", "gaussian")
  fit <- quick(fit_hurdle, cbind(visits, amount, age) ~ 1 | x, data, k = 2, family = family)
  expect_equal(grep("hu", names(coef(fit)), value = TRUE)[1:2], sprintf("b_hu_Intercept[%d]", 1:2))
  new <- data.frame(x = rep(1, 20000))
  values <- as.matrix(fit)[7, ]
  hu <- plogis(sum(values[c("b_hu_Intercept[1]", "b_hu_x[1]")]))
  first <- function(...) c(posterior_epred(fit, new[1, , drop = FALSE], draw_ids = 7, ...))
  expect_equal(first(dpar = "hu", resp = 1), hu)
  chances <- unlist(predict(fit, data.frame(x = 1), "prob", resp = 1, at = 0:999, draw_ids = 7))
  expect_equal(c(chances[[1]], sum(chances), sum(chances * 0:999)), c(hu, 1, first(resp = 1)))
  set.seed(1)
  drawn <- posterior_predict(fit, new, draw_ids = 7)[1, , ]
  expect_near(colMeans(drawn), first(), 4.5 * apply(drawn, 2, sd) / sqrt(20000))
  residuals <- residuals(fit, "quantile", data.frame(drawn, new)[1:3000, ], draw_ids = 7)
  expect_gt(min(apply(residuals, 2, function(z) ks.test(z, "pnorm")$p.value)), 1e-4)
})

test_that("every verb works on mixed columns, with every other part", {
  with_x <- update(columns, . ~ x)
  diagonal <- function(...) quick(fit_mixture, ..., data = customers, covariance = "diagonal")
  fits <- list(
    quick(fit_mixture, columns, customers, family = kinds(), mixing = ~x, known = ~segment),
    quick(fit_mixture, columns, customers, family = kinds("student"), shared = ~x, group = ~id),
    quick(fit_zip, with_x, customers, family = kinds(), zi = ~x, weights = n),
    diagonal(with_x, family = kinds(), dispersion = ~x),
    diagonal(cbind(age, spend) ~ 1, family = "student", dispersion = "shared"),
    quick(fit_mixture, cbind(age, spend) ~ 1, customers, family = "student", covariance = "shared")
  )
  for (fit in fits) {
    expect_match(printed(fit), "Integrated out [0-9]+ missing cells")
    new <- customers[c(9, 2, 2), ]
    numbers <- quietly(c(
      unlist(predict(fit, new)),
      unlist(predict(fit, new, "prediction", component = 1)),
      posterior_predict(fit, new, conditional = TRUE),
      posterior_linpred(fit, newdata = new, component = 1, dpar = "sigma", resp = "age"),
      stats::na.omit(c(residuals(fit, "quantile"), loo_pit(fit, resp = 1))),
      unlist(simulate(fit, newdata = new)),
      loo(fit)$estimates,
      kfold(fit, K = 2)$estimates,
      log_evidence(fit),
      augment(fit, newdata = new)$.fitted_age,
      bayes_R2(fit, resp = 1),
      unlist(glance(fit)[c("nobs", "AIC")]),
      prior_summary(fit)$sensitivity,
      choose_k(fit, 2:3)$probability
    ))
    expect_true(all(is.finite(numbers)))
    expect_draws(plot(fit))
    expect_draws(plot(fit, covariate = NA))
    expect_draws(plot_model(fit))
    expect_draws(bayesplot::pp_check(fit, resp = "age"))
  }
})

test_that("a family that does not fit its column is refused by name, with one that would", {
  fitting <- 'family = c\\(age = "gaussian", visits = "poisson", .* plan = "categorical"'
  expect_refusal(fit_mixture(customers[1:5]), paste0("age, spend, plan, and height.*", fitting))
  expect_refusal(fit_mixture(columns, customers, family = "gaussian"), paste0("in plan.*", fitting))
  expect_refusal(fit_mixture(columns, customers, family = kinds()[-1]), "one for each of")
  expect_refusal(fit_mixture(columns, customers, family = kinds("gamma")), "spend cannot be neg")
  typed <- transform(customers, spend = replace(round(spend), 7, "1,200"))
  expect_refusal(fit_mixture(typed[c(1, 3)], family = "gaussian"), "row 7 of spend is \"1,200\"")
  expect_s3_class(quick(fit_mixture, customers$visits, family = c(usual = "poisson")), "mazeru_fit")
  two <- function(...) fit_mixture(cbind(age, visits) ~ 1, customers, ...)
  expect_refusal(two(family = c(age = "gaussian", vists = "poisson")), "vists")
  expect_refusal(two(family = c("poisson", "poisson")), "age")
  expect_refusal(two(family = c("gaussian", "binomial")), "visits must be 0 or 1")
  expect_refusal(two(family = c("gaussian", "poisson"), na.action = na.fail), "cannot be missing")
  expect_refusal(
    fit_mixture(transform(customers[c(1, 3)], age = NA), family = "gaussian"),
    "age is missing in every row"
  )
})
