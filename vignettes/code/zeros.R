## ---- bars
library(mazeru)
library(ggplot2)
set.seed(1)
ggplot(sweets, aes(n_buy)) +
  geom_bar() +
  labs(x = words$bags, y = words$customers)

## ---- zip
zip <- fit_zip(n_buy ~ 1, sweets)
zip

## ---- check
bayesplot::pp_check(zip, type = "bars") + labs(x = words$bags, y = words$customers)

## ---- three
three <- update(zip, k = 2)
plot(three) + labs(x = words$bags, y = words$share)
zero <- data.frame(n_buy = 0)
chances <- c(
  structural = predict(three, zero, type = "structural")$estimate,
  any_zero = predict(three, zero, type = "zero")$estimate,
  structural_given_zero = membership(three, zero)$p_zero
)
round(chances, 3)

## ---- individual
individual <- update(three, mixing = "individual", zi = "individual")
rbind(shared = coef(three)[1:2], individual = coef(individual))

## ---- hurdle
hurdle <- fit_hurdle(n_buy ~ 1, sweets, k = 2)
coef(hurdle)
loo::loo_compare(list(zip = loo(zip), three = loo(three), hurdle = loo(hurdle)))

## ---- covariates
full <- fit_zip(n_buy ~ price, sweets, k = 2, zi = ~age, mixing = ~age)
print(tidy(full)[1:5], digits = 2)
ages <- data.frame(age = 18:75, price = 1)
never <- cbind(ages, predict(full, ages, type = "structural"))
ggplot(never, aes(age, estimate, ymin = lower, ymax = upper)) +
  geom_ribbon(fill = "grey85") +
  geom_line() +
  labs(x = words$age, y = words$never)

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
plot(wallet) + labs(x = words$online, y = words$share) + guides(colour = "none")
