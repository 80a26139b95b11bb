# For each row of `shapes`, the log probability of one sequence with these `counts`.
log_polya <- function(shapes, counts) {
  rowSums(lgamma(shapes + rep(counts, each = nrow(shapes))) - lgamma(shapes)) -
    lgamma(rowSums(shapes) + sum(counts)) +
    lgamma(rowSums(shapes))
}

test_that("learnt priors, keywords and prevalence have the posterior that enumeration gives", {
  data <- data.frame(document = c(1, 1, 1, 2, 2, 3), word = c(1, 1, 1, 2, 3, 3))
  data$x <- c(10, 30, 20)[data$document]
  x <- c(-1, 1, 0) * sqrt(1.5)
  # The priors, on an even lattice of their quantiles.
  u <- outer(1:5000, sqrt(c(2, 3, 5, 7, 11))) %% 1
  beta <- qlnorm(u[, 5], -2, 1.5)
  for (prevalence in list(NULL, ~x)) {
    slopes <- if (is.null(prevalence)) 0 else qt(u[, 3:4], 3)
    alpha <- lapply(x, function(x) exp(pmax(pmin(qnorm(u[, 1:2], -1, 1.5) + x * slopes, 20), -20)))
    terms <- apply(expand.grid(rep(list(1:2), 6)), 1, function(z) {
      own <- table(data$document, factor(z, 1:2))
      words <- table(factor(z, 1:2), data$word)
      by_alpha <- exp(Reduce(`+`, lapply(1:3, function(d) log_polya(alpha[[d]], own[d, ]))))
      by_beta <- exp(
        log_polya(cbind(beta + 1, beta, beta), words[1, ]) +
          log_polya(cbind(beta, beta, beta), words[2, ])
      )
      c(
        weight = mean(by_alpha) * mean(by_beta),
        theta = weighted.mean((alpha[[2]][, 1] + own[2, 1]) / (rowSums(alpha[[2]]) + 2), by_alpha),
        phi = weighted.mean((beta + 1 + words[1, 1]) / (3 * beta + 1 + sum(words[1, ])), by_beta),
        log_beta = weighted.mean(log(beta), by_beta),
        log_alpha = weighted.mean(log(alpha[[1]][, 1]), by_alpha)
      )
    })
    exact <- drop(terms[-1, ] %*% proportions(terms[1, ]))
    fit <- quietly(fit_lda(
      word ~ document,
      data,
      k = 2,
      keywords = list(first = 1),
      prevalence = prevalence,
      iter_sampling = 2500,
      steps_per_draw = 10,
      seed = 1
    ))
    of <- function(name) as.array(fit, variable = name)[, , 1]
    log_alpha <- if (is.null(prevalence)) {
      log(of("alpha[1]"))
    } else {
      of("b_prevalence_Intercept[1]") + 10 * of("b_prevalence_x[1]")
    }
    draws <- list(of("theta[2,1]"), of("phi[1,1]"), log(of("beta")), log_alpha)
    expect_near(sapply(draws, mean), exact, 4 * sapply(draws, posterior::mcse_mean))
  }
})

test_that("learnt priors and prevalence are calibrated", {
  set.seed(1)
  x <- rep(c(-1, 1), 5)
  ranks <- replicate(150, {
    b <- rbind(rnorm(3, -1, 1.5), rt(3, 3))
    beta <- rlnorm(1, -2, 1.5)
    phi <- dirichlet_rows(3, rep(beta, 6))
    counts <- sapply(x, function(x) {
      rmultinom(1, 6, dirichlet_rows(1, exp(b[1, ] + x * b[2, ])) %*% phi)
    })
    fit <- quietly(fit_lda(
      t(counts),
      data.frame(x),
      k = 3,
      prevalence = ~x,
      chains = 1,
      iter_warmup = 10,
      iter_sampling = 19,
      steps_per_draw = 100
    ))
    draws <- matrix(fit$draws, 19)
    # None of these depends on the topics' numbers.
    c(
      sum(rowSums(draws[, 1:3]) < sum(b[1, ])),
      sum(apply(draws[, 4:6], 1, sd) < sd(b[2, ])),
      sum(draws[, 7] < beta)
    )
  })
  for (i in 1:3) {
    expect_gt(chisq.test(tabulate(ranks[i, ] %/% 4 + 1, 5))$p.value, 0.001)
  }
})

test_that("keywords choose the first topics, and name them", {
  guided <- function(keywords, ...) {
    fit_lda(item ~ customer, baskets, 4, keywords = keywords, iter_sampling = 100, seed = 1, ...)
  }
  expect_message(
    fit <- suppressWarnings(guided(list(`{home}` = c("soap", "yacht"), dinner = "miso"))),
    "not in the data: \"yacht\""
  )
  best <- terms(fit, 8)
  expect_equal(colnames(best), c("{home}", "dinner", "Topic 3", "Topic 4"))
  expect_true("soap" %in% best[, 1] && all(c("rice", "tofu") %in% best[, 2]))
  expect_named(predict(fit), c("customer", "{home}", "dinner", "topic_3", "topic_4"))
  expect_equal(levels(tidy(fit)$topic), c("{home}", "dinner", "3", "4"))
  expect_equal(levels(plot(fit, topics = "dinner")$data$panel), "dinner")
  expect_refusal(guided(list("soap")), "distinct name")
  expect_refusal(guided(list(a = "Soap")), "None of the keywords of a")
  expect_refusal(guided(list(customer = "soap")), "uses that name")
  expect_refusal(guided(list(a = "soap"), method = "vb"), "takes no `keywords`")
  expect_refusal(choose_k(fit, 1:2), "names 2 topics")
})
