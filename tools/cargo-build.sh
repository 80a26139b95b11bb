#!/bin/sh
# Builds the Rust library for src/Makevars, from src/, and copies it there. The argument, if any, is
# a target triple. A tarball with vendored crates builds offline, and leaves nothing behind.
set -e
cd ..
. ./configure >/dev/null
cd src
target_dir="${CARGO_TARGET_DIR:-$PWD/rust/target}"
triple="$1"
set -- build --lib --release --locked --manifest-path rust/Cargo.toml
[ -z "$triple" ] || set -- "$@" --target "$triple"

if [ -f rust/vendor.tar.xz ]; then
  scratch="$PWD/.vendored"
  trap 'rm -rf "$scratch"' EXIT
  "$R_HOME/bin/Rscript" -e "untar('rust/vendor.tar.xz', exdir = '.vendored', tar = 'internal')"
  export CARGO_HOME="$scratch/home"
  target_dir="$scratch/target"
  set -- "$@" -j 2 --offline --config 'source.crates-io.replace-with="vendored"' \
    --config 'source.vendored.directory=".vendored/vendor"'
fi

echo "cargo $*"
cargo "$@" --target-dir "$target_dir"
cp "$target_dir/$triple/release/libmazeru.a" .
