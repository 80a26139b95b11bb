# What all vignettes share.
library(mazeru)
knitr::opts_chunk$set(
  comment = "",
  dev = if (requireNamespace("ragg", quietly = TRUE)) "ragg_png" else "png",
  fig.width = 7,
  fig.height = 2.8,
  # Twice the pixels that the page shows, for dense screens and projectors.
  dpi = 96,
  fig.retina = 2
)
options(mc.cores = 2, width = 92, digits = 3)
options(cli.condition_width = 82, cli.progress_show_after = Inf)
ggplot2::theme_set(ggplot2::theme_minimal())

# tools/cran-tarball.sh asks for figures of a third of the size.
if (Sys.getenv("MAZERU_PNGQUANT") == "true") {
  knitr::knit_hooks$set(pngquant = knitr::hook_pngquant)
  knitr::opts_chunk$set(pngquant = "--nofs")
}

# In the C locale of a bare Linux, Japanese would be drawn as <U+8CFC>.
if (!l10n_info()$`UTF-8`) {
  suppressWarnings(Sys.setlocale("LC_CTYPE", "C.UTF-8"))
}

# For numbers in the prose.
rounded <- function(x, digits = 1) formatC(x, digits, format = "f", big.mark = ",")
percent <- function(x, digits = 0) paste0(rounded(100 * x, digits), "%")

# An installed Stan program, as Markdown under its file's name.
stan_program <- function(file, translate = identity) {
  code <- readLines(system.file("stan", file, package = "mazeru", mustWork = TRUE))
  paste(c("::: program", file, "", "```stan", translate(code), "```", ":::"), collapse = "\n")
}
