# The first of three topics grows with the year, and the second belongs to one party.
speeches <- withr::with_seed(1, {
  about <- data.frame(name = paste0("s", 1:150), party = c("left", "right"), year = 1851:2000)
  alpha <- exp(cbind((about$year - 1925) / 50, 1.5 * (about$party == "left") - 1, 0))
  phi <- kronecker(diag(3), t(rep(0.1, 10)))
  counts <- t(apply(alpha, 1, function(alpha) rmultinom(1, 40, dirichlet_rows(1, alpha) %*% phi)))
  dimnames(counts) <- list(about$name, paste0("w", 1:30))
  list(about = about, counts = counts, shares = proportions(alpha, 1))
})

fit_speeches <- function(x = speeches$counts, data = speeches$about, prevalence = ~ party + year) {
  keywords <- list(rising = "w1", partisan = "w11")
  quick(fit_lda, x, data, k = 3, prevalence = prevalence, keywords = keywords, iter_warmup = 200)
}
speech_fit <- fit_speeches()

test_that("expected shares are recovered, whatever the covariates' units", {
  shares <- predict(speech_fit, type = "prevalence")
  expect_named(shares, c("row", "party", "year", "topic", "estimate", "lower", "upper"))
  expect_near(shares$estimate, c(t(speeches$shares)), 0.1)
  moved <- fit_speeches(prevalence = ~ party + I(year / 1000 + 7))
  expect_near(predict(moved, type = "prevalence")$estimate, shares$estimate, 0.02)

  new <- data.frame(party = "left", year = c(NA, 1900))
  new <- predict(speech_fit, new, "prevalence", prob = 0.5)
  b <- as.matrix(speech_fit, variable = c("b_prevalence_Intercept", "b_prevalence_year"))
  by_hand <- unname(proportions(exp(b[, 1:3] + 1900 * b[, 4:6]), 1))
  expect_equal(new$estimate, c(NA, NA, NA, colMeans(by_hand)))
  expect_equal(new$upper[4], quantile(by_hand[, 1], 0.75, names = FALSE))
})

test_that("covariates come from columns, from a table in any order, or from docvars", {
  skip_if_not_installed("Matrix")
  expect_identical(fit_speeches(data = speeches$about[150:1, ])$draws, speech_fit$draws)
  expect_identical(quietly(update(speech_fit))$draws, speech_fit$draws)
  long <- as.data.frame(as.table(speeches$counts))
  long <- cbind(long, speeches$about[long$Var1, ])
  long <- long[rep(1:4500, long$Freq), ]
  expect_identical(fit_speeches(Var2 ~ Var1, long)$draws, speech_fit$draws)

  # quanteda's dfm is a sparse matrix with this slot.
  home <- new.env(parent = asNamespace("Matrix"))
  dfm <- setClass("dfm", contains = "dgCMatrix", slots = c(docvars = "data.frame"), where = home)
  x <- dfm(Matrix::Matrix(speeches$counts, sparse = TRUE), docvars = speeches$about)
  expect_identical(fit_speeches(x, NULL)$draws, speech_fit$draws)
  expect_near(as.matrix(predict(speech_fit, x)[-1]), as.matrix(predict(speech_fit)[-1]), 0.02)
  expect_named(quietly(update(speech_fit, prevalence = ~ . - year))$prevalence$factors, "party")
})

test_that("a new document's covariates set its prior", {
  new <- data.frame(document = 1:2, term = "w30", count = 0, party = "left", year = c(1860, 1990))
  shares <- predict(speech_fit, new)
  expect_near(t(shares[-1]), predict(speech_fit, new, "prevalence")$estimate, 0.01)
  expect_message(predict(speech_fit, new[1:3]), "unknown for 2 documents")
})

test_that("the plot of prevalence averages over the other covariates", {
  plot <- plot(speech_fit, "prevalence")
  expect_draws(plot)
  expect_draws(plot(speech_fit, "prevalence", covariate = "year"))
  left <- predict(speech_fit, transform(speeches$about, party = "left"), "prevalence")
  expect_near(plot$data$estimate[1:3], tapply(left$estimate, left$topic, mean), 0.005)
})

test_that("covariates that cannot be used are refused by name", {
  about <- speeches$about
  expect_refusal(fit_speeches(data = about[-1, ]), "has 149 rows")
  expect_refusal(fit_speeches(data = within(about, year[3] <- NA)), "year.*missing for \"s3\"")
  expect_refusal(fit_speeches(prevalence = ~ year + I(2 * year)), "I\\(2 \\* year\\) is constant")
  expect_refusal(fit_speeches(prevalence = ~ (1 | party)), "random effects")
  expect_refusal(fit_speeches(prevalence = ~age), "Cannot find the column age")
  expect_refusal(fit_lda(item ~ id, visits, 2, prevalence = ~price), "price.*varies within")
  expect_refusal(fit_lda(item ~ id, visits, 2, prevalence = age), "prevalence = ~column")
  expect_refusal(update(speech_fit, alpha = 1), "leave `alpha` out")
  expect_refusal(predict(speech_fit, data.frame(party = "up", year = 1), "prevalence"), "not seen")
  expect_refusal(predict(example_topics, type = "prevalence"), "needs a fit with")
})
