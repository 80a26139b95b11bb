# Describes grouped terms for the core, with the default priors of their spread. A term of the
# formula becomes one for each response that it acts on.

grouped_specs <- function(axes, table, recipe, book) {
  of_term <- function(term, source) {
    sites <- predictor_sites(term$part, axes, table, recipe)
    lapply(sites, grouped_spec, term, source, axes$k, table, recipe, book)
  }
  do.call(c, Map(of_term, recipe$grouped, seq_along(recipe$grouped)))
}

# The predictors of a part: the core's name and number for each, the `dpar` in its variables'
# names, and its `spread`.
predictor_sites <- function(part, axes, table, recipe) {
  if (part == "mixing") {
    return(if (axes$k > 1) list(list(site = "shares", index = 1, dpar = part, spread = 1)))
  }
  if (part %in% recipe$gates && ncol(table$y) == 1) {
    return(list(list(site = "gate", index = match(part, recipe$gates), dpar = part, spread = 1)))
  }
  responses <- do.call(c, lapply(axes$emissions, `[[`, "responses"))
  field <- if (part %in% recipe$gates) "zeros" else part
  lapply(Filter(function(response) !is.null(response[[field]]), responses), function(response) {
    j <- response$index
    dispersion <- families_in(recipe, ncol(table$y))[[j]]$dispersion
    list(
      site = sub("zeros", "own_gate", field),
      index = j,
      dpar = switch(part, mean = "", dispersion = dispersion, part),
      spread = if (part == "mean") response$mean$spread else 1,
      response = among_responses(j, table)
    )
  })
}

grouped_spec <- function(site, term, source, k, table, recipe, book) {
  grouping <- table$bars[[source]]
  scales <- column_scales(grouping$x, table$frequency)
  names <- spread_names(term, site$dpar)
  spec <- c(site[c("site", "index", "dpar")], source = source, effect_scope(term, k, table, recipe))
  # Measured from a covariate's mean, no effect depends on where its zero lies.
  stated <- any(c(unlist(names), "sd", "cor") %in% sub("\\[.*", "", names(book$priors)))
  centred <- all(term$correlated, scales$intercept, !stated, term$part != "mixing")
  if (!centred) {
    scales$scales <- pmax(scales$scales, abs(scales$means))
  }
  spec$centres <- centred * replace(scales$means, 1, 0)
  spec$gains <- site$spread / scales$scales
  spec$priors <- lapply(seq_along(spec$gains), function(j) {
    default <- deviation_prior(term$part, spec$gains[j], j == 1 && scales$intercept)
    remark <- if (j == 1 && any(spec$centres != 0)) "at the covariates' means" else ""
    take <- function(names, label) {
      take_prior(book, names, default, prior_kinds$log, "", label, remark)
    }
    own <- c(names$sd[j], "sd")
    if (spec$own) {
      return(with_own_priors(book, own, site$response, take))
    }
    take(own, prior_label(own[1], site$response))
  })
  if (length(names$cor) > 0) {
    label <- prior_label(names$matrix, site$response)
    own <- c(names$matrix, "cor")
    spec$lkj <- take_prior(book, own, new_prior("lkj", 1), "correlation", "", label)
  }
  c(spec, list(names = names))
}

# As for its coefficients, a heavy tail would let a dispersion narrow without end.
deviation_prior <- function(part, unit, is_intercept) {
  if (part == "dispersion") {
    return(new_prior("normal", 0, unit))
  }
  new_prior("student_t", 3, 0, unit * if (is_intercept) 2.5 else 1.25)
}

# The names of a term's standard deviations, of its correlations, and of their `matrix`.
spread_names <- function(term, dpar) {
  columns <- paste0(dpar, if (dpar != "") "_", term$columns)
  pairs <- which(upper.tri(diag(length(columns))) & term$correlated, arr.ind = TRUE)
  list(
    sd = sprintf("sd_%s__%s", term$factor, columns),
    cor = sprintf("cor_%s__%s__%s", term$factor, columns[pairs[, 1]], columns[pairs[, 2]]),
    matrix = paste0("cor_", term$factor, if (dpar != "") "__", dpar)
  )
}

# Whose effects a term has, and whether each component has its `own` spread of them.
effect_scope <- function(term, k, table, recipe) {
  if (k == 1 || term$part %in% recipe$gates) {
    return(list(scope = "common", own = FALSE))
  }
  if (term$part == "mixing") {
    return(list(scope = "component", own = FALSE))
  }
  apart <- if (term$shared) "common" else "component"
  list(scope = if (term$is_group) "unit" else apart, own = !term$shared)
}

# How many numbers of a draw each term's effects take: in `copies` of some `columns` of `levels`.
effect_shapes <- function(spec, counts) {
  terms <- spec$grouped
  scopes <- vapply(terms, `[[`, "", "scope")
  shapes <- list(
    levels = counts[vapply(terms, `[[`, 0L, "source")],
    columns = lengths(lapply(terms, `[[`, "gains")) + (scopes == "unit"),
    copies = ifelse(scopes == "common", 1L, spec$k)
  )
  new_frame(c(shapes, list(size = Reduce(`*`, lapply(shapes, as.double)))))
}

# The number of levels in each grouping of a recipe.
grouping_counts <- function(recipe) {
  vapply(recipe$grouped, function(term) nrow(recipe$levels[[term$factor]]), 0L)
}
