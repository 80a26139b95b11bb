#' Plots in Japanese
#'
#' `options(mazeru.language = "ja")` puts the package's own words in its plots into Japanese: axes,
#' legends, panels and captions. The option is a string, `"en"` by default, and is read when a plot
#' is made. Your own names and labels stay as they are, and so do printed output, messages and the
#' words of bayesplot's plots.
#'
#' The language does not follow the locale, because not every graphics device can draw Japanese.
#' Those of the ragg package find an installed font by themselves. With others, name one, as in
#' `ggplot2::theme_set(ggplot2::theme_minimal(base_family = "Hiragino Sans"))` on macOS.
#'
#' @examples
#' before <- options(mazeru.language = "ja")
#' figure <- plot(fit_zip(n_buy ~ 1, sweets, k = 2))
#' options(before)
#' @name mazeru_language
NULL

# The words of a plot, in the user's language. `english` is a literal row of `inst/phrases.tsv`, and
# users' text enters only through `...`, which fill its `%s`.
phrase <- function(english, ...) {
  language <- check_choice(getOption("mazeru.language", "en"), c("en", "ja"), "mazeru.language")
  words <- english
  if (language != "en") {
    phrases <- phrase_table()
    words <- phrases[[language]][match(english, phrases$en)]
  }
  if (...length() > 0) sprintf(words, ...) else words
}

phrase_table <- function() {
  utils::read.delim(system.file("phrases.tsv", package = "mazeru"), quote = "", encoding = "UTF-8")
}
