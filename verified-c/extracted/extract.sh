#!/bin/sh
# Turns the spec's core into generated/, with Charon and Eurydice. Run it from the top of the checkout.
set -eu
here=verified-c/extracted
work=build/extract

for tool in charon eurydice; do
  command -v $tool >/dev/null || {
    echo "error: $tool is not on PATH; docs/extracted.md names the versions that work" >&2
    exit 1
  }
done

rm -rf $work && mkdir -p $work/c
# What is included from Rust's own library is extracted too. The rest of it is in eurydice_glue.h.
charon rustc --preset eurydice --error-on-warnings --dest-file $work/looma_spec.llbc \
  --start-from crate::portable --start-from crate::reference::resolve_reference \
  --opaque crate::portable::host::sha256 \
  --opaque crate::portable::host::verify_long_term \
  --include 'core::option::*' --include 'core::convert::*' \
  --include 'core::result::*::branch' --include 'core::result::*::from_residual' \
  -- --edition 2024 --crate-type lib --crate-name looma_spec --cfg 'feature="portable"' spec/src/lib.rs
eurydice --config $here/eurydice.yaml --header $here/banner.txt -funroll-loops 0 \
  --output $work/c $work/looma_spec.llbc

rm -rf $here/generated && mv $work/c $here/generated
sh $here/digests.sh write
