## ---- bars
library(mazeru)
library(ggplot2)
set.seed(1)
ggplot(sweets, aes(n_buy)) +
  geom_bar() +
  labs(x = "Bags bought", y = "Customers")

## ---- zip
zip <- fit_zip(n_buy ~ 1, sweets, prior = lambda ~ cauchy(0, 10))
zip

## ---- check
bayesplot::pp_check(zip, type = "bars") + labs(x = "Bags bought", y = "Customers")

## ---- three
three <- update(zip, k = 2)
plot(three) + labs(x = "Bags bought")

## ---- chances
zero <- data.frame(n_buy = 0)
chances <- c(
  structural = predict(three, zero, type = "structural")$estimate,
  any_zero = predict(three, zero, type = "zero")$estimate,
  structural_given_zero = membership(three, zero)$p_zero
)
chances

## ---- individual
individual <- update(three, mixing = "individual", zi = "individual")
rbind(shared = coef(three)[1:2], individual = coef(individual))

## ---- scatter
y_rep <- posterior_predict(individual)
y_cond <- posterior_predict(individual, conditional = TRUE)
scatter <- function(replicates, title) {
  bayesplot::ppc_scatter_avg(sweets$n_buy, replicates) +
    expand_limits(x = c(0, 11)) +
    labs(x = "Average replicate", y = "Bags bought", subtitle = title)
}
scatter(y_rep, "Class from the weights")
scatter(y_cond, "Class from the membership")

## ---- hurdle
hurdle <- fit_hurdle(n_buy ~ 1, sweets, k = 2, prior = lambda ~ cauchy(0, 10))
coef(hurdle)

## ---- loo
loo::loo_compare(list(zip = loo(zip), three = loo(three), hurdle = loo(hurdle)))

## ---- covariates
full <- fit_zip(n_buy ~ price, sweets, k = 2, zi = ~age, mixing = ~age)
full

## ---- ages
ages <- data.frame(age = 18:75, price = 1)
never <- cbind(ages, predict(full, ages, type = "structural"))
ggplot(never, aes(age, estimate, ymin = lower, ymax = upper)) +
  geom_ribbon(fill = "grey85") +
  geom_line() +
  labs(x = "Age", y = "Probability of never buying")

## ---- negbin
spread <- fit_zip(n_buy ~ 1, sweets, family = "negbin")
loo::loo_compare(list(negbin = loo(spread), three = loo(three)))

## ---- binomial
coupons <- data.frame(sent = 10, used = rbinom(300, 10, 0.4) * rbinom(300, 1, 0.7))
redeemed <- fit_zip(cbind(used, sent - used) ~ 1, coupons, family = "binomial")
coef(redeemed)

## ---- zoib
online <- c(rep(0, 60), rep(1, 30), rbeta(210, 2, 4))
wallet <- fit_zoib(online)
plot(wallet) + labs(x = "Share of spending done online") + guides(colour = "none")

## ---- solution-mean
c(
  formula = with(as.data.frame(zip), mean((1 - zi) * lambda)),
  fitted = fitted(zip)[[1]],
  data = mean(sweets$n_buy)
)

## ---- solution-check
bayesplot::pp_check(spread, type = "bars") + labs(x = "Bags bought", y = "Customers")

## ---- solution-classes
table(class = membership(three)$class, truth = sweets$segment)

## ---- solution-price
priced <- list(
  hurdle = fit_hurdle(n_buy ~ price, sweets, k = 2, hu = ~ age + price, mixing = ~age),
  zip = update(full, zi = ~ age + price)
)
slopes <- rbind(summary(priced$hurdle, "b_hu_price"), summary(priced$zip, "b_zi_price"))
slopes[c("variable", "mean", "sd", "q5", "q95")]
