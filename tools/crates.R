# The crates that the package is built from, on any platform. Sourced from the package's root.

cargo <- function(...) {
  output <- system2("cargo", c(..., "--quiet", "--manifest-path=src/rust/Cargo.toml"), TRUE)
  stopifnot(is.null(attr(output, "status")))
  output
}

# Cargo.lock also lists crates that only tests or unused features need: `built` is FALSE for those.
locked_crates <- function() {
  tree <- cargo("tree", "--edges=normal,build", "--target=all", "--prefix=none")
  crates <- jsonlite::fromJSON(cargo("metadata", "--format-version=1"))$packages
  crates$built <- paste0(crates$name, " v", crates$version) %in% sub(" [(].*", "", tree)
  crates[!is.na(crates$source), ]
}

# Those of a crate's licence files. Apache's has only a blank to fill in.
copyright_notices <- function(folder) {
  files <- list.files(folder, "^(LICEN[CS]E|COPYRIGHT)", full.names = TRUE, ignore.case = TRUE)
  lines <- trimws(unlist(lapply(files, readLines, warn = FALSE, encoding = "UTF-8")))
  unique(grep("^Copyright (\\([cC]\\)|\u00a9|[0-9])", lines, value = TRUE))
}

credit_crates <- function() {
  crates <- locked_crates()
  credits <- lapply(which(crates$built), function(i) {
    authors <- toString(sub(" *<.*", "", crates$authors[[i]]))
    c(
      "",
      sprintf("%s %s (%s)", crates$name[i], crates$version[i], crates$license[i]),
      paste(" ", c(
        if (nzchar(authors)) paste("By", authors) else paste("By the authors of", crates$name[i]),
        copyright_notices(dirname(crates$manifest_path[i])),
        stats::na.omit(crates$repository[i])
      ))
    )
  })
  heading <- c(
    "mazeru is built from these Rust crates, each under its own licence. The tarball for CRAN",
    "bundles their sources in src/rust/vendor.tar.xz."
  )
  writeLines(c(heading, unlist(credits)), "inst/COPYRIGHTS", useBytes = TRUE)
}

# Copies the crates to `folder`, without what no build reads.
vendor_crates <- function(folder) {
  cargo("vendor", "--versioned-dirs", folder)
  crates <- locked_crates()
  for (i in seq_len(nrow(crates))) {
    path <- function(...) file.path(folder, paste0(crates$name[i], "-", crates$version[i]), ...)
    if (crates$built[i]) {
      unlink(path(c("tests", "benches", "examples", ".github", "Cargo.lock", "CHANGELOG.md")), TRUE)
    } else {
      # Cargo wants every locked crate's manifest, and a library for it to name.
      files <- list.files(path(), all.files = TRUE, no.. = TRUE)
      unlink(path(setdiff(files, c("Cargo.toml", ".cargo-checksum.json"))), TRUE)
      dir.create(path("src"))
      file.create(path("src", "lib.rs"))
    }
    checksums <- jsonlite::read_json(path(".cargo-checksum.json"))
    checksums$files <- checksums$files[file.exists(path(names(checksums$files)))]
    checksums$files[["src/lib.rs"]] <- if (crates$built[i]) checksums$files[["src/lib.rs"]]
    jsonlite::write_json(checksums, path(".cargo-checksum.json"), auto_unbox = TRUE)
  }
}
