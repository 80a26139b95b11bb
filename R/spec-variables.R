# The variables of a model, in the order that users see, as the core lays them out.
#   name: as it is reported
#   place: its column in the core's table of reported parameters
#   base, response, component: what the label of its prior is made of
model_variables <- function(spec, table) {
  layout <- checked(core_layout(spec, limits$parameters))
  check_parameter_count(layout$width)
  parts <- c(table[c("mean", "mixing", "dispersion")], table$gates)
  base <- layout$stem
  spread <- layout$part == "grouped"
  names <- unlist(lapply(spec$grouped, function(term) c(term$names$sd, term$names$cor)))
  base[spread] <- names[layout$column[spread]]
  for (part in setdiff(layout$part, c("", "grouped"))) {
    own <- layout$part == part
    base[own] <- paste0(base[own], "_", colnames(parts[[part]]$x)[layout$column[own]])
  }
  name <- paste0(base, layout$brackets)
  twice <- unique(name[duplicated(name)])
  if (length(twice) > 0) {
    refuse("Two coefficients would both be called {.field {twice}}: rename a column.")
  }
  response <- colnames(table$y)[layout$response]
  new_frame(c(list(name = name, base = base, response = response), layout[c("place", "component")]))
}

# The number of reported parameters in the core's table. `lprior` and `lp__` follow them.
reported_width <- function(spec) checked(core_layout(spec, 0))$width

# For each variable, the row of `priors` that lies on it.
prior_rows <- function(variables, priors) {
  labels <- sub("^sigma\\^2", "sigma", priors$variable)
  variables$base <- correlation_classes(variables$base, labels)
  of_response <- response_label(variables$base, variables$response)
  own <- paste0("[", variables$component, "]")
  names <- list(paste0(of_response, own), paste0(variables$base, own), of_response, variables$base)
  Reduce(function(rows, later) ifelse(is.na(rows), later, rows), lapply(names, match, labels))
}

# A term's correlations have one prior, whose label begins their names.
correlation_classes <- function(names, labels) {
  classes <- sub(" \\(.*\\)$", "", labels[startsWith(labels, "cor_")])
  found <- names
  for (class in classes[order(nchar(classes))]) {
    found[startsWith(names, paste0(class, "_"))] <- class
  }
  found
}

response_label <- function(name, response) paste0(name, " (", response, ")")

# Chosen draws as the core reads them: a column of the sampler's coordinates for each.
core_parameters <- function(fit, draw_ids) fit$coordinates[, draw_ids, drop = FALSE]
