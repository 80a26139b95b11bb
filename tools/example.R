library(mazeru)

fit <- fit_mixture(n_buy ~ 1, sweets, k = 2, seed = 1)
print(fit)
print(predictive_draws(fit, ndraws = 100))
print(head(membership(fit)))

zip <- fit_zip(n_buy ~ 1, sweets, seed = 1)
print(zip)
three_kinds <- update(zip, k = 2)
print(three_kinds)
print(loo::loo_compare(list(mixture = loo(fit), zip = loo(zip), three_kinds = loo(three_kinds))))

ggplot2::theme_set(ggplot2::theme_minimal())
plots <- list(
  trace = bayesplot::mcmc_trace(three_kinds, regex_pars = "lambda"),
  overlay = bayesplot::ppc_dens_overlay(sweets$n_buy, posterior_predict(three_kinds, ndraws = 8)),
  components = plot(three_kinds)
)
dir.create("example-plots", showWarnings = FALSE)
for (name in names(plots)) {
  file <- file.path("example-plots", paste0(name, ".png"))
  ggplot2::ggsave(file, plots[[name]], width = 7, height = 3, dpi = 100, bg = "white")
  message("Saved ", file)
}
