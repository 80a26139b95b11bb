#!/usr/bin/env bash
# Makes a source tarball of the last commit that builds offline, with the crates vendored. It is
# written to the current folder. Needs pngquant, which keeps it under CRAN's 5 MB.
set -euo pipefail
pngquant --version >/dev/null
destination=$PWD
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
git -C "$(dirname "$0")/.." archive --prefix=mazeru/ HEAD | tar -x -C "$stage"
cd "$stage/mazeru"

Rscript -e 'source("tools/crates.R"); credit_crates(); vendor_crates("vendor")'
XZ_OPT=-9e tar -cJf src/rust/vendor.tar.xz vendor
rm -r vendor

cd "$destination"
MAZERU_PNGQUANT=true R CMD build "$stage/mazeru"
