visits$share <- pmin(visits$count / 8, 1)
visits$other <- rev(visits$count)
trips <- transform(visits, trip = id, id = id %% 5, chosen = seq_along(id) <= 20)
crossed <- count ~ (1 | id) + (1 | shop) | (1 | item)
diagram_fits <- list(
  example_fit,
  example_topics,
  quick(fit_hurdle, count ~ price | age, visits, k = 2, mixing = ~age, shared = ~yes),
  quick(fit_zoib, share ~ price, visits, zoi = ~age, dispersion = ~age),
  quick(fit_zip, count ~ 1, visits, k = 2, mixing = "individual", zi = "individual"),
  quick(fit_zip, count ~ price | age, visits, k = 2, group = ~id, zi_level = "group"),
  quick(fit_mixture, visits[2:4], family = c("student", "student", "negbin")),
  quick(fit_mixture, count ~ price + (price | id), visits, group = ~id, mixing = ~age),
  quick(fit_zip, crossed, visits, k = 2, shared = ~ (0 + price | id)),
  quick(fit_choice, chosen ~ price + (price | id), trips, set = ~trip, k = 2, group = ~id),
  quick(fit_lda, item ~ id, visits, k = 2, prevalence = ~age, keywords = list(first = "a"))
)

arrows_of <- function(plot) paste(plot$data$name, ">", plot$data$into)[!is.na(plot$data$into)]

# The texts of a diagram, as they are drawn in a figure so many inches wide, with their extents in
# the diagram's units.
drawn_texts <- function(plot, inches) {
  withr::local_pdf(NULL, width = inches, height = 100)
  texts <- plot$layers[[5]]$geom_params$grob
  measure <- function(grob) {
    extent <- grid::convertWidth(grid::unit.c(grid::grobWidth(grob), grid::grobHeight(grob)), "in")
    extent <- as.numeric(extent) / inches * diff(texts$across)
    data.frame(label = I(list(grob$label[[1]])), width = extent[1], height = extent[2])
  }
  stack_frames(unname(grid::makeContent(texts)$children), measure)
}

test_that("a diagram has the model's arrows, and summing out leads them past what is hidden", {
  zip <- quick(fit_zip, count ~ 1, visits, k = 2)
  expect_setequal(
    arrows_of(plot_model(zip)),
    c("zi > s", "s > y", "weight > z", "z > y", "lambda > y")
  )
  expect_setequal(arrows_of(plot_model(zip, FALSE)), c("zi > y", "weight > y", "lambda > y"))
  hurdle <- plot_model(diagram_fits[[3]], hidden = FALSE)
  expect_setequal(
    arrows_of(hurdle),
    c(paste(c("x", "s", "x_mixing", "b_mixing", "b", "b_shared"), "> y"), "x_hu > s", "b_hu > s")
  )
  expect_equal(hurdle$data$kind[hurdle$data$name == "s"], "observed")
  plates <- with(plot_model(diagram_fits[[6]])$data, stats::setNames(unclass(plates), name))
  expect_equal(
    plates[c("y", "s", "z", "b", "b_zi")],
    list(y = c("rows", "groups"), s = "groups", z = "groups", b = "components", b_zi = character())
  )
})

test_that("random effects lie in the plate of their factor, and a customer's follow the class", {
  growth <- plot_model(diagram_fits[[8]])$data
  expect_equal(growth$also[growth$name == "z"], "r_id")
  crossed <- plot_model(diagram_fits[[9]])
  plates <- with(crossed$data, stats::setNames(unclass(plates), name))
  expect_equal(
    unname(plates[c("r_id", "r_id_shared", "r_shop", "r_item__zi", "sd_shop")]),
    list(
      c("groups", "components"),
      "groups",
      c("levels_shop", "components"),
      "levels_item",
      "components"
    )
  )
  expect_true(all(c("sd_item__zi > r_item__zi", "r_item__zi > s") %in% arrows_of(crossed)))
})

test_that("a plate holds just its own nodes, and no arrow or node touches another node", {
  for (plot in c(lapply(diagram_fits, plot_model), lapply(diagram_fits, plot_model, FALSE))) {
    nodes <- plot$data
    boxes <- plot$layers[[1]]$data
    around <- function(x, y, margin) {
      sort(boxes$plate[with(boxes, pmin(x - xmin, xmax - x, y - ymin, ymax - y)) > margin])
    }
    for (margin in c(-1, 1) * node_radius) {
      expect_equal(Map(around, nodes$x, nodes$y, margin), lapply(nodes$plates, sort))
    }
    expect_gt(min(dist(nodes[c("x", "y")])), 2 * node_radius)
    along <- function(x) approx(x, n = 200)$y
    paths <- plot$layers[[3]]$data
    gaps <- function(axis) {
      outer(unlist(tapply(paths[[axis]], paths$name, along)), nodes[[axis]], `-`)
    }
    expect_gt(min(sqrt(gaps("x")^2 + gaps("y")^2)), 0.999 * node_radius)
  }
})

test_that("symbols and words can be replaced, stay text, and fit in a figure of any size", {
  plot <- plot_model(
    example_fit,
    labels = c(y = "50% {off} + sqrt(x)", rows = ""),
    symbols = expression(weight = pi, z = "a long name", rows = n)
  )
  for (inches in c(4, 12)) {
    texts <- drawn_texts(plot, inches)
    circled <- texts[seq_len(nrow(plot$data)), ]
    expect_lt(max(sqrt(circled$width^2 + circled$height^2)), 2 * node_radius)
  }
  shown <- vapply(texts$label, deparse1, "")
  expect_equal(shown[3], "pi")
  expect_match(shown[1], "\"y\".*\\[italic\\(\"n\"\\)\\]")
  expect_true("\"50% {off} + sqrt(x)\"" %in% shown && !"\"row\"" %in% shown)
  expect_draws(plot)
  expect_refusal(plot_model(example_fit, labels = c(zi = "never")), "\"zi\".* It has \"y\", \"z\"")
  expect_refusal(plot_model(example_fit, symbols = "pi"), "`symbols` must be named")
})
