#!/bin/sh
# Asks hax for the spec's core in Lean, by the back end that needs no Aeneas. Run it from the top of
# the checkout. Nothing checks the result: docs/extracted.md#hax.
set -eu
command -v cargo-hax >/dev/null || {
  echo "error: cargo-hax is not on PATH; see docs/extracted.md#hax" >&2
  exit 1
}

build=$PWD/build
rm -rf "$build/hax"
cd spec
CARGO_TARGET_DIR="$build/spec/hax-driver" cargo-hax hax -C --locked --no-default-features ';' \
  into --output-dir "$build/hax" legacy-lean
echo "hax wrote build/hax; no prover has checked it"
