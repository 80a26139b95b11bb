#!/usr/bin/env bash
# Sourced from the repository's root: finds Rust, installs the Debian packages that are missing, those
# in `extra_packages` too, and then this package into the library `.rlib/`.
set -euo pipefail
export LANG=C.UTF-8 R_LIBS="$PWD/.rlib"
source ./configure

missing=()
for package in r-base-dev r-cran-{bayesplot,cli,codetools,future.apply,generics,ggplot2,loo} \
  r-cran-{nlme,parallelly,posterior,rlang,rstantools,utf8,withr} fonts-dejavu-core "${extra_packages[@]}"; do
  dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
done
if ((${#missing[@]})); then
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi

mkdir -p "$R_LIBS"
R CMD INSTALL --library="$R_LIBS" .
