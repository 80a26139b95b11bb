#!/usr/bin/env bash
# Type-checks the Rust code with the oldest compiler that we promise, from conda-forge. Clippy knows
# which functions are too new, but not which trait implementations.
set -euo pipefail
cd "$(dirname "$0")/.."
source ./configure >/dev/null
prefix="${XDG_CACHE_HOME:-$HOME/.cache}/mazeru/rust-$needed"
micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "rust=$needed"
PATH="$prefix/bin:$PATH" cargo check --locked --workspace --manifest-path src/rust/Cargo.toml \
  --target-dir src/rust/target/oldest
