# Lists the authors and licences of vendored crates: Rscript credit-crates.R <folder> <output>
paths <- commandArgs(TRUE)
credit <- function(crate) {
  manifest <- paste(readLines(file.path(crate, "Cargo.toml")), collapse = "\n")
  field <- function(name, value = '"[^"]*"') {
    found <- regmatches(manifest, regexec(sprintf("\n%s = (%s)", name, value), manifest))[[1]][2]
    gsub('[]["]| *<[^>]*>|,\\s*]', "", gsub("\\s+", " ", found))
  }
  authors <- trimws(field("authors", "\\[[^]]*\\]"))
  if (is.na(authors) || authors == "") {
    authors <- paste("the authors of", field("name"))
  }
  sprintf("%s %s (%s): %s", field("name"), field("version"), field("license"), authors)
}
writeLines(
  c(
    "src/rust/vendor.tar.xz bundles these Rust crates, each under its own licence.",
    "",
    vapply(list.dirs(paths[1], recursive = FALSE), credit, "")
  ),
  paths[2]
)
