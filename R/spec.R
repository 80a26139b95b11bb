# Describes a model for the core: its three axes, with the scales and priors of every parameter.

model_spec <- function(arguments, table, recipe) {
  book <- new_prior_book(arguments$prior)
  spec <- list(
    k = arguments$k,
    components = components_spec(arguments, table, recipe, book),
    shares = shares_spec(arguments, table, book),
    zeros = zeros_spec(arguments, table, recipe, book),
    prior_only = arguments$prior_only
  )
  list(spec = spec, priors = close_prior_book(book))
}

prior_kinds <- list(
  identity = c("real", "positive"),
  log = c("real", "positive"),
  logit = c("real", "positive", "unit")
)

# A linear predictor whose typical value is `location`, and which the default priors let vary by
# about `width`. Without covariates it is reported as `name`, on its natural scale.
predictor_spec <- function(
  part,
  frequency,
  book,
  name,
  prefix,
  link,
  location,
  spread,
  width,
  label = name
) {
  spec <- column_scales(part$x, frequency)
  spec$natural <- is_plain(part)
  spec$prior_at_means <- !paste0(prefix, "_Intercept") %in% names(book$priors)
  spec$mean_offset <- mean_offset(part, frequency)
  if (!spec$intercept) {
    width <- sqrt(width^2 + location^2)
  }
  spec$location <- if (spec$intercept) location else 0
  spec$spread <- if (spec$intercept || link != "identity") spread else sqrt(spread^2 + location^2)
  spec$priors <- if (spec$natural) {
    default <- switch(
      link,
      identity = new_prior("normal", location, width),
      log = new_prior("lognormal", location, width),
      logit = new_prior("beta", 1, 1)
    )
    list(take_prior(book, name, default, prior_kinds[[link]], label = label))
  } else {
    kinds <- if (prefix == "b_mixing") "real" else prior_kinds$identity
    lapply(seq_len(ncol(part$x)), function(j) {
      variable <- paste0(prefix, "_", colnames(part$x)[j])
      if (spec$intercept && j == 1) {
        remark <- "for the predictor at the covariates' means"
        return(take_prior(
          book,
          variable,
          new_prior("normal", location, width),
          kinds,
          default_remark = remark
        ))
      }
      take_prior(book, c(variable, prefix), new_prior("normal", 0, width / spec$scales[j]), kinds)
    })
  }
  spec
}

shares_spec <- function(arguments, table, book) {
  k <- arguments$k
  if (!is.null(table$mixing$offset)) {
    refuse("{.arg mixing} cannot have an offset: it would make one component special.")
  }
  if (k == 1) {
    list(kind = "dirichlet", alpha = 1)
  } else if (identical(arguments$mixing, "individual")) {
    list(kind = "individual", alpha = take_concentration(book, "weight", k, 1))
  } else if (is_plain(table$mixing)) {
    # Under a flat prior a spare component costs the evidence too little for it to find k.
    list(kind = "dirichlet", alpha = take_concentration(book, "weight", k, 4))
  } else {
    list(kind = "softmax", predictor = softmax_spec(k, table, book))
  }
}

softmax_spec <- function(k, table, book) {
  if (ncol(table$mixing$x) == 0) {
    refuse("{.arg mixing} needs an intercept or a covariate.")
  }
  # Each unit counts once, however many rows it has.
  frequency <- if (is.null(table$group)) table$frequency else as.double(!duplicated(table$group))
  predictor <- logit_spec(table$mixing, frequency, book, "weight", "b_mixing", 0)
  advice <- if (k > 2) {
    "With more than two components, write {.code normal(0, s)}."
  } else {
    "Centre it on 0."
  }
  for (prior in predictor$priors) {
    centre <- prior$arguments[distributions[[prior$distribution]]$arguments == "mu"]
    if (centre != 0 || (k > 2 && prior$distribution != "normal")) {
      refuse_asymmetric(prior$text, advice)
    }
  }
  predictor
}

# The predictor of the shares or of a gate.
logit_spec <- function(part, frequency, book, name, prefix, location) {
  predictor_spec(part, frequency, book, name, prefix, "logit", location, spread = 1, width = 2)
}

zeros_spec <- function(arguments, table, recipe, book) {
  spec <- list(kind = arguments$zeros, per_group = recipe$per_group)
  if (identical(arguments$zi, "individual")) {
    spec$individual <- take_prior(book, "zi", new_prior("beta", 1, 1), "unit")$arguments
    spec$gates$zi <- list(
      means = numeric(),
      scales = numeric(),
      priors = list(),
      intercept = FALSE,
      natural = FALSE,
      prior_at_means = FALSE,
      location = -diff(log(spec$individual)),
      spread = 1,
      mean_offset = 0
    )
    return(spec)
  }
  spec$gates <- lapply(recipe$gates, function(gate) {
    part <- table$gates[[gate]]
    location <- -mean_offset(part, table$frequency)
    logit_spec(part, table$frequency, book, gate, paste0("b_", gate), location)
  })
  spec
}
