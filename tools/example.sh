#!/usr/bin/env bash
# Installs what is missing, prints the example's fits, and saves its plots in example-plots/.
cd "$(dirname "$0")/.." || exit
extra_packages=()
source tools/setup.sh
Rscript tools/example.R
