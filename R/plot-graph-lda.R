# The nodes and plates of a topic model's diagram.

#' @export
model_graph.mazeru_lda <- function(fit) {
  purchase <- c("customers", "purchases")
  kind_of <- function(prior) if (is.null(fit$model[[prior]])) "parameter" else "fixed"
  shares <- if (is.null(fit$prevalence)) {
    graph_node("alpha", quote(alpha), "theta", kind = kind_of("alpha"))
  } else {
    covariates <- short_list(names(fit$prevalence$arguments$data))
    rbind(
      graph_node("x", "x", "theta", "customers", "observed", covariates),
      graph_node("b_prevalence", "b", "theta", "topics")
    )
  }
  nodes <- rbind(
    graph_node("y", "y", NA, purchase, "observed", fit$names[["item"]]),
    graph_node("z", "z", "y", purchase, "hidden", phrase("topic")),
    graph_node("theta", quote(theta), "z", "customers"),
    shares,
    graph_node("phi", quote(phi), "y", "topics", right = TRUE),
    if (!is.null(fit$model$keywords)) {
      graph_node("keywords", quote(eta), "phi", "topics", "fixed", right = TRUE)
    },
    graph_node("beta", quote(beta), "phi", kind = kind_of("beta"), right = TRUE)
  )
  token <- if (nouns_of(fit)[["purchase"]] == "purchase") phrase("purchase") else phrase("token")
  plates <- rbind(
    graph_plate("purchases", "i", "n", token, 1),
    graph_plate("customers", "d", length(fit$customers), fit$names[["customer"]], 2),
    graph_plate("topics", "k", fit$arguments$k, phrase("topic"))
  )
  list(nodes = nodes, plates = plates)
}
