# Random formulas, held against what `glm()` makes of them.

formula_rows <- function(rows) {
  data.frame(
    y = rpois(rows, 3),
    x = runif(rows, 1, 6),
    z = rnorm(rows),
    m = replace(rnorm(rows), 2:3, NA),
    n = sample(1:4, rows, TRUE),
    g = factor(sample(c("b", "a", "c"), rows, TRUE), c("b", "a", "unused", "c")),
    o = ordered(sample(1:3, rows, TRUE)),
    s = sample(c("basic", "plus", "pro"), rows, TRUE, c(6, 3, 1)),
    l = runif(rows) < 0.5,
    day = as.Date("2024-01-01") + sample(300, rows, TRUE)
  )
}

above <- function(v) v > median(v)
scaler <- function(by) function(v) v / by
half <- scaler(2)
tenth <- scaler(10)
root <- sqrt
smooth <- splinefun(0:6, sqrt(0:6))
rates <- c(basic = 1, plus = 2.5, pro = 7)
cuts <- c(0, 2, 4, 9)

# Terms that must be replayed.
replayable_terms <- alist(
  x, z, m, g, o, s, l, day, log(x), I(x^2), factor(n), I(z > 0), scale(x), scale(z, FALSE),
  scale(m), poly(x, 2), poly(scale(x), 2), poly(x, z, degree = 2), poly(z, 2, raw = TRUE),
  poly(x, 3)[, 2], splines::ns(x, 3), splines::bs(z, df = 4), I(x - mean(x)), I(scale(z)^2),
  cut(x, cuts), I(1 / x), base::scale(z), smooth(x),
  cut(z, quantile(z), include.lowest = TRUE), I(z > median(z)), I(x / max(x)), as.integer(o),
  ifelse(is.na(m), mean(m, na.rm = TRUE), m), relevel(factor(s), "plus"), C(o, sum),
  C(factor(s), helmert), C(o, contr.treatment, base = 2), factor(l, labels = c("off", "on")),
  sapply(x, function(v) min(v, 4)), vapply(x, sqrt, 0), pmin(x, 4), half(x), tenth(z), root(x),
  rates[s], interaction(l, z > 0), cbind(x, z), months(day), I(g %in% c("a", "c")),
  addNA(m > 0), with(list(by = 2), x / by), tapply(x, s, mean)[s]
)

# Terms that may be refused on new rows, but must never take other values there.
dependent_terms <- alist(
  above(x), above(n), as.numeric(factor(s)), as.integer(factor(n)), rank(z), cumsum(z), cut(x, 3),
  ave(x, g), ave(x, l, FUN = median), c(0, head(z, -1)), seq_along(x), ecdf(z)(z), duplicated(day),
  replace(x, which(x > 5), 5), I(z * c(1, -1)), rev(x), sapply(x, function(v) mean(x < v)),
  local({
    middle <- mean(x)
    x - middle
  })
)

random_formula <- function(terms) {
  joined <- function(a, b) {
    call(sample(c("+", "*", ":", "/"), 1, prob = c(6, 1, 1, 1)), a, b)
  }
  rhs <- Reduce(joined, terms)
  rhs <- sometimes(call("-", rhs, 1), rhs, 0.2)
  rhs <- sometimes(call("+", rhs, quote(offset(log(x / mean(x))))), rhs, 0.2)
  eval(call("~", quote(y), rhs), environment(above))
}

test_that("a formula means what it means to glm(), on the fitted rows and on any few of them", {
  all_terms <- c(replayable_terms, dependent_terms)
  for (seed in seq_len(2 * length(all_terms))) {
    set.seed(seed)
    data <- formula_rows(120)
    first <- (seed - 1) %% length(all_terms) + 1
    formula <- random_formula(c(all_terms[first], sample(replayable_terms, sample(0:1, 1))))
    kept <- if (seed > length(all_terms)) data$x > 1.7
    label <- paste("seed", seed, deparse1(formula))
    peer <- quietly(do.call("glm", list(formula, "poisson", quote(data), subset = kept, x = TRUE)))
    fit <- quietly(do.call(
      fit_mixture,
      list(formula, data, 1, subset = kept, chains = 1, iter_sampling = 4, na.action = na.omit)
    ))
    fit <- unserialize(serialize(fit, NULL))
    b <- as.matrix(fit)[1, seq_len(ncol(peer$x))]
    expect_equal(names(b), paste0("b_", sub("^.Intercept.$", "Intercept", colnames(peer$x))))
    expected <- unname(drop(peer$x %*% b)) + (peer$offset %||% 0)
    expect_equal(posterior_linpred(fit, draw_ids = 1)[1, ], expected, label = label)

    for (size in c(1, 2, 30)) {
      rows <- sample(nrow(peer$x), size)
      new <- transform(data[rownames(peer$x)[rows], ], g = as.character(g), s = factor(s))
      replayed <- tryCatch(
        posterior_linpred(fit, newdata = new, draw_ids = 1)[1, ],
        mazeru_error = conditionMessage
      )
      if (first > length(replayable_terms) && is.character(replayed)) {
        expect_match(replayed, "depends on\\s+the\\s+other\\s+rows", label = label)
      } else {
        expect_equal(replayed, expected[rows], label = label)
      }
    }
  }
})

test_that("values that the fit has not seen get the constants that it learnt", {
  set.seed(1)
  data <- formula_rows(120)
  new <- transform(data[1:5, ], x = c(0.5, 2, 3, 7, 20), z = z + 1)
  formula <- y ~ poly(x, 2) * g + splines::ns(z, 3) + scale(n) + offset(log(x))
  peer <- glm(formula, poisson, data)
  fit <- quick(fit_mixture, formula, data, k = 1)
  peer$coefficients[] <- as.matrix(fit)[1, seq_along(coef(peer))]
  expect_equal(posterior_linpred(fit, newdata = new, draw_ids = 1)[1, ], unname(predict(peer, new)))
})

test_that("case_when() reads the new rows", {
  skip_if_not_installed("dplyr")
  formula <- count ~ dplyr::case_when(price > mean(price) ~ "high", TRUE ~ "low")
  fit <- quick(fit_mixture, formula, visits, k = 1)
  ends <- fitted(fit)[c(which.max(visits$price), which.min(visits$price))]
  expect_equal(fitted(fit, transform(visits, price = c(1, 0))), rep(ends, 30))
})

test_that("a summary is frozen even where it is as long as the data", {
  fit <- quick(fit_mixture, y ~ 0 + I(x / max(x)), data.frame(y = 3, x = 2), k = 1)
  expect_equal(posterior_linpred(fit, newdata = data.frame(x = 6)), 3 * posterior_linpred(fit))
})
