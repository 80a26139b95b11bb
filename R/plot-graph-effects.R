# The random effects in a mixture's diagram.

# The factor whose levels hold the rows, and so share the plate of any groups; or NA.
nesting_factor <- function(fit) if (has_effects(fit)) customer_factor(fit) else NA

# A plate for each other factor.
factor_plates <- function(fit) {
  factors <- setdiff(term_factors(fit), nesting_factor(fit))
  stack_frames(factors, seq_along(factors), make = function(factor, i) {
    index <- nth_letter(c("l", "m", "o"), i)
    graph_plate(paste0("levels_", factor), index, level_counts(fit)[[factor]], factor)
  })
}

# The effects that act on the node `into`, each with the node of its spread.
effect_nodes <- function(fit, into) {
  if (!has_effects(fit)) {
    return(NULL)
  }
  field <- function(name, type) vapply(fit$spec$grouped, `[[`, type, name)
  part <- ifelse(field("site", "") %in% c("shares", "gate"), field("dpar", ""), "")
  terms <- data.frame(factor = term_factors(fit), part, scope = term_scopes(fit))
  terms$own <- field("own", TRUE)
  terms <- unique(terms[ifelse(part == "", "y", ifelse(part == "mixing", "z", "s")) == into, ])
  # A customer's own effects depend on the class, so they come first, beside it.
  terms <- terms[order(terms$scope != "unit", terms$scope == "common"), ]
  terms$shared <- duplicated(terms[c("factor", "part")])
  stack_frames(seq_len(nrow(terms)), function(i) term_nodes(terms[i, ], fit, into))
}

term_nodes <- function(term, fit, into) {
  nested <- term$factor %in% nesting_factor(fit)
  number <- match(term$factor, unique(term_factors(fit)))
  suffix <- paste0("_", term$factor, if (term$part != "") "__", term$part)
  node <- function(stem, letters, target, plates) {
    name <- paste0(stem, suffix)
    graph_node(
      paste0(name, if (term$shared) "_shared"),
      nth_letter(letters, number),
      target,
      plates,
      label = if (term$shared) phrase("%s (shared)", name) else name,
      right = into == "y" && !nested,
      of = if (term$part != "") sub("mixing", "weight", term$part) else if (term$shared) "0" else NA
    )
  }
  levels <- if (nested) "groups" else paste0("levels_", term$factor)
  plates <- c(levels, if (term$scope == "component") "components")
  effects <- node("r", c("r", "q", "t"), into, plates)
  rbind(effects, node("sd", c("tau", "omega", "xi"), effects$name, "components"[term$own]))
}

# Where the letters run out, the last is numbered.
nth_letter <- function(letters, i) {
  if (i <= length(letters)) as.name(letters[i]) else call("*", as.name(letters[length(letters)]), i)
}
