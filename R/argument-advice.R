# What to write here for the arguments that people know from other packages.

peer_arguments <- list(
  "Write {.code zi = ~z}, or {.code hu = ~z} for a hurdle." = c("ziformula", "zi.formula"),
  "Use {.arg family}." = c("dist", "distribution"),
  "The links are fixed: see the families in {.code ?fit_mixture}." = c("link", "zero.dist"),
  "Write {.code mixing = ~z}." = c("concomitant", "classmb"),
  "Put it in the formula, as in {.code y ~ x + offset(log(weeks))}." = c("offset", "exposure"),
  "Write {.code cbind(successes, failures)} as the response." = c("trials", "size"),
  "Write {.code dispersion = ~x}." = c("dispformula", "sigma.formula"),
  "Write {.code shared = ~x}." = c("fixed", "nested"),
  "Write {.code known = ~segment}." = c("labels", "class"),
  "Use {.arg k}." = c("K", "G", "nclass", "ng", "centers", "n_components", "num_topics"),
  "Use {.arg covariance}." = c("modelNames", "covariance_type"),
  "Write {.code group = ~id}." = c("subject", "id", "cluster"),
  "Put it in the formula, as in {.code y ~ x + (1 | id)}." = c("random", "rpar"),
  "Write {.code set = ~trip}." = c("idx", "chid.var", "strata", "obsID"),
  "Use {.arg allow_new_levels}." = c("allow.new.levels", "sample_new_levels"),
  "Set them on the factor, with {.fn contrasts} or {.fn C}." = "contrasts",
  "Use {.arg iter_sampling} for the draws kept per chain." = c("iter", "n.iter", "nitt"),
  "Use {.arg iter_warmup}." = c("warmup", "burnin"),
  "Use {.arg steps_per_draw}." = "thin",
  "Use {.arg prior}." = c("priors", "prior_intercept"),
  "Use {.code prior_only = TRUE}." = c("sample_prior", "prior_PD"),
  "Use {.arg beta}." = c("delta", "eta"),
  "The search and the sampler tune themselves." =
    c("control", "start", "init", "inits", "nrep", "adapt_delta", "EM"),
  "Use {.fn suppressMessages} for silence." = c("refresh", "silent", "verbose"),
  "Use {.arg ndraws}, or {.arg draw_ids}." = c("nsamples", "draws", "n_draws"),
  "Use {.arg re_formula}." = c("re.form", "ReForm"),
  "Use {.arg newdata}." = "new_data",
  "Use {.arg variable}." = c("pars", "regex_pars", "variables"),
  "{.fn predict} gives intervals, whose mass is {.arg prob}." = c("se.fit", "interval", "probs"),
  "Use {.arg dpar} for a part of the model, and {.arg component} for a class." = c("model", "part")
)

# Bullets for a message about the `unknown` arguments, or NULL.
argument_advice <- function(unknown) {
  advice <- names(Filter(function(names) any(names %in% unknown), peer_arguments))
  if (length(advice) > 0) stats::setNames(advice, rep("i", length(advice)))
}
