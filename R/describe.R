# A fitted model in words and formulas.

model_title <- function(fit) {
  arguments <- fit$arguments
  family <- if (length(fit$recipe$family) > 1) "mixed-response" else family_of(fit, 1)$title
  if (ncol(fit$table$y) > 1 && all(supports_of(families_in(fit$recipe)) == "real")) {
    family <- paste("multivariate", family)
  }
  if (is_choice(fit)) {
    family <- if (has_effects(fit)) "hierarchical logit" else "conditional logit"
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
    counted(stats::nobs(fit), if (is_choice(fit)) "choice" else "observation"),
    if (!is.null(fit$recipe$group)) paste(" in", counted(length(fit$table$ids), "group"))
  )
  paste0(toupper(substring(title, 1, 1)), substring(title, 2))
}

# Whether each response is one of several correlated measurements.
is_correlated <- function(fit) {
  families <- response_families(fit)
  several <- names(families) %in% names(families)[duplicated(names(families))]
  supports_of(families) == "real" & several & fit$arguments$covariance != "diagonal"
}

# The parameters of response `j`, its location first: whether each component has its own.
own_parameters <- function(fit, j) {
  family <- family_of(fit, j)
  correlated <- is_correlated(fit)[j]
  shared <- identical(fit$arguments$dispersion, "shared") ||
    (correlated && fit$arguments$covariance == "shared")
  widths <- c(family$dispersion, if (correlated) "rho")
  names <- c(family$location, widths, family$nu)
  stats::setNames(fit$spec$k > 1 & !(shared & names %in% widths), names)
}

linked <- function(link, name) if (link == "identity") name else paste0(link, "(", name, ")")

# The distribution of response `j`, given its class unless it is `mixed` over them.
response_law <- function(fit, j, mixed) {
  if (is_choice(fit)) {
    law <- if (mixed) "sum over k of weight[k] * softmax(utility[k])" else "softmax(utility)"
    return(paste0(law, ", within each ", deparse1(fit$recipe$set)))
  }
  family <- family_of(fit, j)
  zeros <- zeros_for(family, fit$arguments$zeros)
  own <- own_parameters(fit, j)
  parameters <- paste0(names(own), ifelse(own, "[k]", ""))
  if (has_trials(fit$recipe$family)) {
    parameters <- c("trials", parameters)
  }
  paste0(
    switch(
      zeros,
      inflated = "0 with probability zi, else ",
      hurdle = "0 with probability hu, else ",
      zero_one = "0 or 1 with probability zoi, else "
    ),
    if (mixed) "sum over k of weight[k] * ",
    if (zeros == "hurdle" && is_discrete(family)) "positive_",
    gsub("[ -]", "_", family$title),
    "(",
    toString(parameters),
    ")"
  )
}

model_equations <- function(fit) {
  names <- colnames(fit$table$y)
  kinds <- split(seq_along(names), in_order(names(response_families(fit))))
  whole <- length(kinds) == 1 && (length(names) == 1 || fit$arguments$zeros == "none")
  mixture <- fit$spec$k > 1
  equation <- function(j) {
    shown <- if (length(j) > 5) c(names[j[1:2]], paste("and", length(j) - 2, "more")) else names[j]
    left <- if (length(j) > 1) paste0("(", toString(shown), ")") else shown
    paste(left, "~", response_law(fit, j[1], mixture && whole))
  }
  c(
    if (mixture && !whole) "k ~ categorical(weight)",
    vapply(kinds, equation, "", USE.NAMES = FALSE),
    predictor_equations(fit)
  )
}

predictor_equations <- function(fit) {
  parts <- lapply(part_formulas(fit$arguments), right_side)
  parts <- Filter(function(rhs) !identical(rhs, 1), parts)
  if (!is.null(parts$shared)) {
    parts$mean <- right_side(fit$arguments$formula)
  }
  parts <- parts[intersect(names(fit$recipe$parts), names(parts))]
  if (fit$spec$k == 1) {
    parts$mixing <- NULL
  }
  right <- vapply(parts, deparse1, "")
  if (!is.null(fit$recipe$shared)) {
    sides <- vapply(fit$arguments[c("formula", "shared")], function(x) deparse1(right_side(x)), "")
    right[["mean"]] <- paste(sides, collapse = ", and shared by all components: ")
  }
  families <- Filter(function(family) family$support != "category", response_families(fit))
  index <- if (fit$spec$k > 1) "[k]" else ""
  if (is_choice(fit)) {
    families <- list(list(link = "identity", location = "utility"))
  }
  left <- function(part) {
    toString(unique(switch(
      part,
      mean = vapply(families, function(x) linked(x$link, paste0(x$location, index)), ""),
      dispersion = linked("log", paste0(unlist(lapply(families, `[[`, "dispersion")), index)),
      mixing = "log(weight[k] / weight[1])",
      linked("logit", part)
    )))
  }
  sprintf("%s ~ %s", vapply(names(parts), left, ""), right)
}

model_remarks <- function(fit) {
  arguments <- fit$arguments
  gates <- zero_parts[[arguments$zeros]]$gates
  c(
    sprintf("%s is %s.", names(gates), gates),
    if (!is.null(fit$recipe$group)) describe_groups(fit),
    if (has_effects(fit)) describe_effects(fit),
    describe_pinned_shares(fit$spec, if (is.null(fit$table$group)) "row" else "group"),
    if (arguments$covariance != "full") paste0("The covariance is ", arguments$covariance, "."),
    if (!is.null(fit$recipe$answers) && !is_plain(fit$table$mean)) {
      "The formula's covariates do not act on categorical responses."
    },
    if (length(fit$recipe$labels) > 0) describe_known(fit),
    describe_holes(fit$table),
    if (fit$dropped > 0) paste0("Dropped ", counted(fit$dropped, "row"), " with missing values."),
    if (arguments$prior_only) "These draws are from the prior only: the likelihood was ignored."
  )
}

describe_known <- function(fit) {
  table <- fit$table
  told <- table$known > 0 & table$frequency > 0
  units <- if (is.null(table$group)) {
    counted(sum(table$frequency[told]), "row")
  } else {
    counted(length(unique(table$group[told])), "group")
  }
  sprintf(
    "%s gives the class of %s. Components: %s.",
    deparse1(fit$recipe$known),
    units,
    numbered(fit$recipe$labels)
  )
}

describe_holes <- function(table) {
  count <- sum(is.na(table$y) * table$frequency)
  if (count > 0) paste0("Integrated out ", counted(count, "missing cell"), ".")
}

describe_effects <- function(fit) {
  counts <- level_counts(fit)[unique(term_factors(fit))]
  levels <- paste(with_commas(counts), "levels of", names(counts))
  paste0("Random effects for ", toString(levels), ": see ranef().")
}

describe_groups <- function(fit) {
  c(
    if (has_idle_group(fit)) idle_group_advice(fit),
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

describe_sizes <- function(fit) {
  sizes <- colMeans(class_size_draws(fit, least = 10))
  paste0("Class sizes: ", toString(paste(profile_classes(fit), "=", percent(sizes))), ".")
}

# Small shares keep a decimal, so that a class never seems to be empty or to be everyone.
percent <- function(share) {
  text <- sprintf(ifelse(share < 0.095 | share > 0.99, "%.1f%%", "%.0f%%"), 100 * share)
  replace(replace(text, text == "0.0%", "<0.1%"), text == "100.0%", ">99.9%")
}
