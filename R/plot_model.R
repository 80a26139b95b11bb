#' Draw the plate diagram of a fit
#'
#' Circles are random variables, and shaded ones are observed. A class that is `known` for some
#' units is shaded lightly, and a symbol with no circle is fixed. Arrows point from a variable to
#' those whose distribution depends on it. A plate repeats what is inside it over its index. The key
#' gives each symbol's name in the fit. Text is sized to fit, at any size of the figure.
#'
#' | Name | Is |
#' |---|---|
#' | `y` | The responses |
#' | `z` | The class, or a purchase's topic |
#' | `s` | The zero part's switch: hidden under zero inflation, and observed behind a hurdle |
#' | `x`, `x_mixing`, `x_zi`, ... | The covariates of the components, and of the other parts |
#' | `lambda`, `weight`, `zi`, `b`, `b_zi`, ... | Parameters, as the fit calls them |
#' | `b_shared` | The coefficients that all components share |
#' | `r_id`, `sd_id`, `r_id__zi`, ... | The random effects of `id`, and their spread |
#' | `rows`, `groups`, `components`, `levels_id` | The plates of a mixture |
#' | `theta`, `phi`, `alpha`, `beta`, `b_prevalence`, `keywords` | The parts of a topic model |
#' | `purchases`, `customers`, `topics` | The plates of a topic model |
#'
#' @param object A fit.
#' @param hidden `TRUE` to show the hidden `z` and `s`, or `FALSE` to sum them out. A mixture is
#'   sampled in that form. A topic model is not: it samples `z`, and integrates out the rest.
#' @param labels A named character vector, or an [expression()] for [plotmath], that replaces words
#'   in the key. An empty string leaves its line out. `NULL` replaces none.
#' @param symbols Likewise, to replace the letters in the circles and the plates' indices.
#' @return A ggplot. For Japanese, see [mazeru_language].
#' @examples
#' fit <- fit_zip(n_buy ~ price, sweets, k = 2)
#' plot_model(fit)
#' plot_model(
#'   fit,
#'   hidden = FALSE,
#'   labels = c(y = "bags bought", rows = "customer"),
#'   symbols = expression(weight = pi, rows = n)
#' )
#' @export
plot_model <- function(object, hidden = TRUE, labels = NULL, symbols = NULL) {
  graph <- model_graph(current_format(check_fit(object)))
  graph <- reworded(graph, "label", labels, "labels")
  graph <- reworded(graph, "symbol", symbols, "symbols")
  graph$nodes$of[graph$nodes$name %in% names(symbols)] <- NA
  draw_graph(if (check_flag(hidden)) graph else sum_out(graph))
}

# A fit's `nodes` and `plates`. The nodes form a tree, whose root is the response.
model_graph <- function(fit) UseMethod("model_graph")

#   into, also: the nodes that its arrows point to; `also` is an arrow outside the tree
#   plates: those that it lies in, in the order of its subscripts
#   kind: "parameter", "hidden", "observed", "partial" or "fixed"
#   right: whether it is drawn to the right of the response, away from the data
#   of: the parameter that it predicts, whose symbol is its superscript
graph_node <- function(
  name,
  symbol,
  into,
  plates = NULL,
  kind = "parameter",
  label = name,
  right = FALSE,
  of = NA,
  also = NA
) {
  cells <- list_cells(symbol = symbol, label = label, plates = as.character(plates))
  data.frame(name, into, also, kind, right, of, cells)
}

# `nesting` is 1 for the plate of the observations, 2 for one around it, and NA for any other.
graph_plate <- function(name, symbol, count, label, nesting = NA) {
  data.frame(name, nesting, list_cells(symbol = symbol, count = count, label = label))
}

list_cells <- function(...) lapply(list(...), function(x) I(list(x)))

# Replaces a `field` of the nodes and plates that the user's `values` name.
reworded <- function(graph, field, values, arg) {
  if (length(values) == 0) {
    return(graph)
  }
  is_word <- function(x) is.language(x) || (is_string(x) && !is.na(x))
  if (!is.vector(values) || !rlang::is_named(values) || !all(vapply(values, is_word, TRUE))) {
    refuse("{.arg {arg}} must be named strings or expressions, as in {.code c(y = \"sales\")}.")
  }
  known <- c(graph$nodes$name, graph$plates$name)
  unknown <- setdiff(names(values), known)
  if (length(unknown) > 0) {
    refuse(c(
      "{.arg {arg}} names {.val {unknown}}, which this diagram does not have.",
      i = "It has {.val {known}}."
    ))
  }
  lapply(graph, function(table) {
    own <- table$name %in% names(values)
    table[[field]][own] <- as.list(values)[table$name[own]]
    table
  })
}

# Removes the hidden nodes, and leads their parents' arrows to their children.
sum_out <- function(graph) {
  nodes <- graph$nodes
  hidden <- nodes[nodes$kind == "hidden", ]
  through <- match(nodes$into, hidden$name)
  nodes[!is.na(through), c("into", "also")] <- hidden[stats::na.omit(through), c("into", "also")]
  graph$nodes <- nodes[nodes$kind != "hidden", ]
  graph
}
