estimates_of <- function(profiles, variable) profiles$estimate[profiles$variable == variable]

# Two classes that overlap much. Income is 10 higher in the second, and also goes with age.
overlapping <- withr::with_seed(1, {
  age <- rnorm(20000)
  second <- rbinom(20000, 1, plogis(1.5 * age))
  data.frame(
    second = second,
    age = age,
    y = rpois(20000, c(2, 5)[second + 1]),
    income = 10 * second + 5 * age + rnorm(20000, 30, 5),
    region = ifelse(runif(20000) < c(0.2, 0.7)[second + 1], "north", "south")
  )
})

test_that("an outside column's true difference is recovered, which the likeliest class shrinks", {
  truth <- c(tapply(overlapping$income, overlapping$second, mean))
  for (mixing in c(~1, ~age)) {
    fit <- quick(fit_mixture, y ~ 1, overlapping, mixing = mixing)
    profiles <- class_profiles(fit, ~ income + region, overlapping, prob = 0.999)
    rows <- profiles[profiles$variable != "class size", ]
    expected <- c(truth, 0.2, 0.7, 0.8, 0.3)
    expect_equal(rows$level, rep(c(NA, "north", "south"), each = 2))
    expect_true(all(rows$lower < expected & expected < rows$upper))
    expect_near(rows$estimate, expected, c(0.5, 0.5, rep(0.025, 4)))
    naive <- tapply(overlapping$region == "north", membership(fit)$class, mean)
    expect_lt(diff(naive), 0.4)
  }
  ages <- c(tapply(overlapping$age, overlapping$second, mean))
  expect_near(estimates_of(class_profiles(fit, ~age), "age"), ages, 0.03)
})

test_that("with classes that are certain, a column has its plain means and standard errors", {
  rows <- data.frame(y = c(1, 100), z = c(NA, sqrt(2:200)), n = rep(1:4, each = 50))
  fit <- quick(fit_mixture, y ~ 1, rows, weights = rows$n)
  long <- na.omit(rows[rep(1:200, rows$n), ])
  profiles <- class_profiles(fit, ~z, rows)[3:4, ]
  expect_equal(profiles$estimate, unname(c(tapply(long$z, long$y, mean))))
  errors <- tapply(long$z, long$y, function(z) sqrt(mean((z - mean(z))^2) / length(z)))
  expect_near(profiles$upper - profiles$estimate, qnorm(0.95) * c(errors), 0.001)
})

test_that("a group counts once, and its columns may come from a table of customers", {
  panel <- data.frame(id = rep(1:8, 1:8), y = rep(rep(c(1, 100), 4), 1:8))
  panel$z <- panel$id^2
  fit <- quick(fit_mixture, y ~ 1, panel, group = ~id)
  customers <- data.frame(id = as.character(9:1), z = (9:1)^2)
  expect_equal(estimates_of(class_profiles(fit, ~z, panel), "z"), c(21, 30))
  expect_equal(class_profiles(fit, ~., customers), class_profiles(fit, ~z, panel[-1]))
})

test_that("sizes and means are the model's, averaged over the covariates and without the zeros", {
  fit <- quick(fit_hurdle, n_buy ~ price | age, shops, k = 2, mixing = ~old)
  b <- as.matrix(fit)
  linear <- function(names, x) b[, names] %*% rbind(1, x)
  positive <- 1 - plogis(linear(c("b_hu_Intercept", "b_hu_age"), shops$age))
  second <- plogis(linear(c("b_mixing_Intercept[2]", "b_mixing_oldyes[2]"), shops$old == "yes"))
  rate <- exp(linear(c("b_Intercept[2]", "b_price[2]"), shops$price))
  member <- positive * second
  profiles <- class_profiles(fit)
  expect_equal(levels(profiles$class), c("1", "2", "zero"))
  expect_equal(
    estimates_of(profiles, "class size"),
    c(mean(positive - member), mean(member), 1 - mean(positive))
  )
  means <- rowSums(member * rate / (1 - exp(-rate))) / rowSums(member)
  expect_equal(estimates_of(profiles, "n_buy")[2:3], c(median(means), 0))
  expect_equal(estimates_of(class_profiles(fit, ~n_buy), "n_buy")[3], 0)
  rates <- quick(fit_mixture, cbind(count, age) ~ 1, visits, family = "binomial")
  expect_equal(estimates_of(class_profiles(rates), "count"), summary(rates, "prob")$median)
})

test_that("the whiskey drinkers are profiled as by flexmix, with a row per brand", {
  whiskey <- public_data("whiskey", "flexmix")
  brands <- as.data.frame(whiskey$Incidence)
  fit <- fit_mixture(brands, family = "categorical", weights = whiskey$Freq, seed = 1)
  profiles <- class_profiles(fit)
  table <- xtabs(estimate ~ variable + class, profiles)[colnames(brands), ]
  model <- flexmix::FLXMCmvbinary()
  start <- membership(fit)$class
  peer <- flexmix::flexmix(Incidence ~ 1, whiskey, cluster = start, weights = ~Freq, model = model)
  expect_near(c(table), c(flexmix::parameters(peer)), 0.03)
  plot <- plot(profiles)
  expect_equal(plot$data$estimate, 100 * profiles$estimate[-(1:2)])
  legend <- ggplot2::ggplot_build(plot)$plot$scales$get_scales("colour")$get_labels()
  expect_equal(unname(c(legend)), paste0(1:2, " (", percent(summary(fit, "weight")$mean), ")"))
})

test_that("means on unlike scales are drawn in standard deviations, beside the shares", {
  fit <- quick(fit_mixture, faithful, family = "gaussian")
  rows <- transform(faithful, late = seq_along(waiting) > 100)
  profiles <- class_profiles(fit, ~ eruptions + late + waiting, rows)
  plot <- plot(profiles)
  expect_draws(plot)
  spread <- sqrt(mean((rows$waiting - mean(rows$waiting))^2))
  expect_equal(
    plot$data$estimate[plot$data$item == "waiting"],
    (estimates_of(profiles, "waiting") - mean(rows$waiting)) / spread
  )
  expect_draws(plot(profiles[profiles$variable == "late", ]))
  first <- class_profiles(fit, ~ eruptions + late, rows)
  joined <- rbind(first, class_profiles(fit, ~waiting, rows))
  expect_equal(joined, profiles, ignore_attr = TRUE)
  expect_equal(plot(subset(joined, variable != "none"))$data$estimate, plot$data$estimate)
})

test_that("columns that cannot be matched or read are refused", {
  expect_refusal(class_profiles(example_fit, ~age), "no column for age.*`data`")
  expect_refusal(class_profiles(example_fit, data = sweets), "needs `variables`")
  expect_refusal(class_profiles(example_fit, "age", sweets), "one-sided formula")
  expect_refusal(class_profiles(example_fit, ~ age * price, sweets), "interaction")
  expect_refusal(class_profiles(example_fit, ~age, sweets[1:9, ]), "1000 rows")
  expect_refusal(class_profiles(example_fit, ~age, sweets[1000:1, ]), "order, but n_buy differs")
  expect_refusal(class_profiles(example_fit, ~ paste(id), sweets), "1,000 levels")
  expect_refusal(class_profiles(example_topics), "fit_mixture")
})

test_that("an average over a corrected sample of many rows follows that over all, draw by draw", {
  withr::local_seed(1)
  rows <- data.frame(x = rnorm(4e4), z = rexp(4e4))
  rows$y <- rpois(4e4, exp(rows$x / 2 + rows$z / 4))
  fit <- quick(fit_mixture, y ~ x + z, rows, k = 1)
  b <- as.matrix(fit)[, c("b_Intercept", "b_x", "b_z")]
  exact <- colMeans(exp(cbind(1, rows$x, rows$z) %*% t(b)))
  expect_near(c(class_mean_draws(fit)[[1]]), exact, 0.1 * sd(exact))
})
