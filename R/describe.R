# A fitted model in words and formulas.

model_title <- function(fit) {
  arguments <- fit$arguments
  several <- ncol(fit$table$y) > 1
  family <- families[[arguments$family]]$title
  if (several && arguments$family == "gaussian") {
    family <- "multivariate Gaussian"
  }
  prefix <- switch(
    arguments$zeros,
    inflated = "zero-inflated ",
    hurdle = "hurdle ",
    zero_one = "zero-one-inflated "
  )
  title <- paste0(
    prefix,
    family,
    if (arguments$k > 1) paste(" mixture of", arguments$k, "components") else " model",
    ", fitted to ",
    counted(stats::nobs(fit), "observation"),
    if (!is.null(fit$table$group)) paste(" in", counted(length(fit$table$ids), "group"))
  )
  paste0(toupper(substring(title, 1, 1)), substring(title, 2))
}

# The names of one component's parameters, its location first.
component_parameters <- function(fit) {
  family <- families[[fit$arguments$family]]
  c(family$location, family$dispersion, if (fit$spec$components$kind == "multinormal") "rho")
}

linked <- function(link, name) if (link == "identity") name else paste0(link, "(", name, ")")

model_equations <- function(fit) {
  family <- families[[fit$arguments$family]]
  index <- if (fit$spec$k > 1) "[k]" else ""
  several <- ncol(fit$table$y) > 1
  parameters <- c(
    if (family$support == "successes") "trials",
    paste0(component_parameters(fit), index)
  )
  law <- paste0(sub(" ", "_", family$title), "(", toString(parameters), ")")
  if (fit$arguments$zeros == "hurdle" && is_discrete(family)) {
    law <- paste0("positive_", law)
  }
  if (fit$spec$k > 1) {
    law <- paste0("sum over k of weight[k] * ", law)
  }
  law <- switch(
    fit$arguments$zeros,
    none = law,
    inflated = paste("0 with probability zi, else", law),
    hurdle = paste("0 with probability hu, else", law),
    zero_one = paste("0 or 1 with probability zoi, else", law)
  )
  parts <- Filter(function(rhs) !identical(rhs, 1), fit$recipe$parts)
  if (fit$spec$k == 1) {
    parts$mixing <- NULL
  }
  left <- vapply(
    names(parts),
    function(part) {
      switch(
        part,
        mean = linked(family$link, paste0(family$location, index)),
        mixing = "log(weight[k] / weight[1])",
        linked("logit", part)
      )
    },
    ""
  )
  responses <- colnames(fit$table$y)
  c(
    paste(if (several) paste0("(", toString(responses), ")") else responses, "~", law),
    sprintf("%s ~ %s", left, vapply(parts, deparse1, ""))
  )
}

model_remarks <- function(fit) {
  arguments <- fit$arguments
  gates <- zero_parts[[arguments$zeros]]$gates
  responses <- colnames(fit$table$y)
  c(
    sprintf("%s is %s.", names(gates), gates),
    if (!is.null(fit$table$group)) describe_groups(fit),
    describe_pinned_shares(fit$spec, if (is.null(fit$table$group)) "row" else "group"),
    if (length(responses) > 1) paste0("Responses: ", numbered(responses), "."),
    if (arguments$covariance != "full") paste0("The covariance is ", arguments$covariance, "."),
    if (!is.null(fit$recipe$answers)) describe_answers(fit$recipe$answers),
    if (fit$dropped > 0) paste0("Dropped ", counted(fit$dropped, "row"), " with missing values."),
    if (arguments$prior_only) "These draws are from the prior only: the likelihood was ignored."
  )
}

describe_groups <- function(fit) {
  c(
    if (fit$spec$k > 1) {
      paste0("All rows with the same ", deparse1(fit$recipe$group), " share one class.")
    },
    if (fit$recipe$per_group) {
      "A structural zero is a whole group: a customer who never buys."
    } else if (fit$arguments$zeros == "inflated") {
      "A structural zero is one row: a skipped occasion."
    }
  )
}

describe_pinned_shares <- function(spec, unit) {
  c(
    if (spec$shares$kind == "individual") {
      sprintf(
        "Each %s has its own weights (mixing = \"individual\"), so the shares are pinned at their
         prior mean, %.3g%% each, and are not estimated.",
        unit,
        100 / spec$k
      )
    },
    if (!is.null(spec$zeros$individual)) {
      sprintf(
        "Each %s has its own zi (zi = \"individual\"), so the share of structural zeros is pinned
         at its prior mean, %.3g%%, and is not estimated.",
        unit,
        100 * spec$zeros$individual[1] / sum(spec$zeros$individual)
      )
    }
  )
}

describe_answers <- function(answers) {
  levels <- vapply(answers, numbered, "")
  items <- split(names(answers), factor(levels, unique(levels)))
  sprintf("Levels of %s: %s.", vapply(items, toString, ""), names(items))
}
