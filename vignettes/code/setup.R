# What all lectures share. Each language's file sets `words`, the text inside the plots.
library(mazeru)
knitr::opts_chunk$set(
  collapse = TRUE,
  comment = "#>",
  dev = if (requireNamespace("ragg", quietly = TRUE)) "ragg_png" else "png",
  fig.width = 6.5,
  fig.height = 2.8,
  dpi = 80
)
options(mc.cores = 2, width = 84, cli.progress_show_after = Inf)
ggplot2::theme_set(ggplot2::theme_minimal())

# In the C locale of a bare Linux, Japanese would be drawn as <U+8CFC>.
if (!l10n_info()$`UTF-8`) {
  suppressWarnings(Sys.setlocale("LC_CTYPE", "C.UTF-8"))
}

# For numbers in the prose.
rounded <- function(x, digits = 1) formatC(x, digits, format = "f", big.mark = ",")
percent <- function(x, digits = 0) paste0(rounded(100 * x, digits), "%")
