#!/usr/bin/env bash
# Makes a source tarball of the last commit that builds offline, with the crates vendored and
# credited. It is written to the current folder.
set -euo pipefail
destination=$PWD
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
git -C "$(dirname "$0")/.." archive --prefix=mazeru/ HEAD | tar -x -C "$stage"
cd "$stage/mazeru/src/rust"

# Crates that only the tests use are left out.
sed -i.bak '/^\[dev-dependencies\]/,$d' core/Cargo.toml && rm core/Cargo.toml.bak
cargo vendor --quiet vendor >/dev/null
Rscript ../../tools/credit-crates.R vendor ../../inst/AUTHORS
XZ_OPT=-9e tar -cJf vendor.tar.xz vendor
rm -r vendor

cd "$destination"
R CMD build "$stage/mazeru"
