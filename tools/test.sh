#!/usr/bin/env bash
# Installs what is missing, and runs Rust's tests and R's.
cd "$(dirname "$0")/.." || exit
extra_packages=(
  r-cran-{aer,bit64,callr,coda,data.table,dplyr,emmeans,flexmix,haven,insight,knitr,lintr,mass,matrix}
  r-cran-{mclust,pkgload,pscl,ragg,readr,rmarkdown,roxygen2,slam,survival,testthat,tibble}
  pandoc fonts-ipaexfont-gothic
)
source tools/setup.sh
cargo test --locked --manifest-path src/rust/Cargo.toml --package mazeru-core
NOT_CRAN=true PROCESSX_NOTIFY_OLD_SIGCHLD=true Rscript -e '
  results <- as.data.frame(testthat::test_local(load_package = "installed", reporter = "check"))
  cat(sprintf("R: %d passed, %d failed, %d skipped\n", sum(results$passed), sum(results$failed), sum(results$skipped)))'
