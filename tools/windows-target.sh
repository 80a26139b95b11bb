#!/bin/sh
# Prints the Rust target that matches Rtools, which is LLVM on ARM and GCC on x86-64.
case $("$R_HOME/bin/Rscript" --vanilla -e 'cat(R.version$arch)') in
  aarch64) echo aarch64-pc-windows-gnullvm ;;
  *) echo x86_64-pc-windows-gnu ;;
esac
