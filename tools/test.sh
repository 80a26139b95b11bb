#!/usr/bin/env bash
# Installs what is missing, and runs Rust's tests and R's.
cd "$(dirname "$0")/.." || exit
extra_packages=(
  r-cran-{aer,bit64,callr,coda,data.table,dplyr,emmeans,flexmix,haven,insight,knitr,lintr,mass}
  r-cran-{matrix,mclust,pkgload,pscl,ragg,readr,rmarkdown,roxygen2,slam,survival,testthat,tibble}
  r-cran-{gridextra,janeaustenr,lme4,palmerpenguins} pandoc fonts-ipaexfont-gothic
)
source tools/setup.sh
export NOT_CRAN=true PROCESSX_NOTIFY_OLD_SIGCHLD=true

# Runs some test files in an R from conda-forge, which has the packages that Debian lacks.
test_with_conda() {
  local version=$1 pattern=$2
  local prefix="${XDG_CACHE_HOME:-$HOME/.cache}/mazeru/r-$version"
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "r-base=$version" \
    r-{bayesplot,future.apply,gridextra,loo,nlme,posterior,rstantools,testthat} "${@:3}"
  "$prefix/bin/Rscript" tools/test.R "$pattern"
}

# Two halves of about equal length run side by side.
not_in_debian='ecosystem-(ggeffects|marginaleffects|parameters|performance|study|tidybayes)'
first_half='^all-|^choose_k|^core'
(
  Rscript tools/test.R "$first_half"
  test_with_conda 4.5 'ecosystem-[^t]|^loo' r-{aer,bayestestr,coda,collapse,dharma,emmeans} \
    r-{flexmix,ggeffects,marginaleffects,modelsummary,parameters,performance,pscl}
) &
cargo test --locked --manifest-path src/rust/Cargo.toml --package mazeru-core
Rscript tools/test.R "$not_in_debian|$first_half" others
test_with_conda 4.4 tidybayes r-tidybayes
wait $!
