# All text that a plot draws.
drawn_text <- function(plot) {
  within <- function(grob) {
    own <- if (inherits(grob, "text")) as.character(grob$label)
    c(own, unlist(lapply(c(grob$grobs, grob$children), within)))
  }
  ragg::agg_capture()
  on.exit(grDevices::dev.off())
  unname(within(ggplot2::ggplotGrob(plot)))
}

english_in <- function(plot) {
  text <- drawn_text(plot)
  unique(unlist(regmatches(text, gregexpr("[A-Za-z_]{3,}", text))))
}

test_that("the table has the phrases of the code, and no others", {
  used_in <- function(code) {
    if (is.call(code) && identical(code[[1]], quote(phrase))) {
      return(c(code[[2]], unlist(lapply(as.list(code)[-(1:2)], used_in))))
    }
    if (is.call(code) || is.pairlist(code)) unlist(lapply(as.list(code), used_in))
  }
  functions <- Filter(is.function, as.list(asNamespace("mazeru")))
  phrases <- phrase_table()
  expect_setequal(unlist(lapply(functions, function(f) used_in(body(f)))), phrases$en)
  blanks <- function(text) lengths(regmatches(text, gregexpr("%([0-9][$])?s", text)))
  expect_equal(blanks(phrases$ja), blanks(phrases$en))
})

test_that("Japanese plots keep no English but the user's own names", {
  skip_if_not_installed("ragg")
  zip <- quick(fit_zip, n_buy ~ 1, sweets, k = 2)
  expect_true(all(c("Class", "zeros", "total") %in% english_in(plot(zip))))
  withr::local_options(mazeru.language = "ja")
  expect_setequal(english_in(plot(zip)), "n_buy")
  expect_setequal(english_in(plot(shop_mixture)), c("n_buy", "price", "old", "yes"))
  expect_setequal(english_in(plot(class_profiles(zip))), "n_buy")
  own <- c("item", "customer", "ice", "cream", "bin", "bags", as.character(baskets$item))
  for (type in c("topics", "items", "prevalence", "customers", "table", "counts")) {
    expect_equal(setdiff(english_in(plot(example_topics, type)), own), character())
  }
})

test_that("a plot keeps the language in which it was made, and users' text stays theirs", {
  skip_if_not_installed("ragg")
  data <- data.frame(`Class %s` = sweets$n_buy, check.names = FALSE)
  fit <- quick(fit_zip, `Class %s` ~ 1, data, k = 2)
  text <- drawn_text(withr::with_options(list(mazeru.language = "ja"), plot(fit)))
  expect_true(all(c("Class %s", "\u5408\u8a08") %in% text))
  expect_match(text, "Class %s\u306e", all = FALSE)
  withr::local_options(mazeru.language = "jp")
  expect_refusal(plot(fit), "mazeru.language")
})
