#!/bin/sh
# Ties generated/ to what it was made from. Usage: digests.sh write|check, from the top of the checkout.
set -eu
here=verified-c/extracted
record=$here/SHA256SUMS

# cache.rs and libcrux.rs need the heap, and are no part of the extraction.
digests() {
  find spec/src $here/extract.sh $here/eurydice.yaml $here/banner.txt $here/generated -type f \
    \( -name '*.rs' -o -path "$here/*" \) ! -path spec/src/cache.rs ! -path spec/src/libcrux.rs |
    LC_ALL=C sort | xargs sha256sum
}

if [ "$1" = write ]; then
  digests >$record
elif changes=$(digests | diff $record -); then
  echo "the extracted C is of today's spec, and unedited"
else
  echo "error: these files are not as \`make extract\` last left them; run it again:" >&2
  echo "$changes" | sed -n 's/^[<>] [0-9a-f]*  /  /p' | sort -u >&2
  exit 1
fi
