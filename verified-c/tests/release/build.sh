#!/bin/sh
# Builds a past commit in a folder directly under build/deps. Usage: build.sh COMMIT FOLDER
set -eu
commit=$1 folder=$2

test ! -e "$folder/.built" || exit 0
if ! git cat-file -e "$commit^{commit}" 2>/dev/null; then
  echo "  SKIP   the first release: this checkout does not have commit $commit"
  exit 0
fi
echo "  SETUP  the first release, $commit"
rm -rf "$folder"
mkdir -p "$folder/build/deps"
git archive "$commit" | tar -x -C "$folder"

# A dependency whose pin has not changed is built already.
share() { ln -s "../../../$1" "$folder/build/deps/$1"; }
share downloads
! cmp -s .tools/setup.requirements.txt "$folder/.tools/setup.requirements.txt" || share venv
for pin in verified-c/deps/*.archive.toml; do
  name=$(basename "$pin" .archive.toml)
  test -f "$folder/$pin" && test -d "$folder/../$name" || continue
  if test "$(grep -v '^#' "$pin")" = "$(grep -v '^#' "$folder/$pin")"; then
    cp "$pin" "$folder/$pin" # A build is known by its pin's hash, which covers the comments.
    share "$name"
  fi
done

unset MAKEFLAGS MAKELEVEL VARIANT WERROR
make -C "$folder" -j"$(nproc)" all build/bin/looma-shim >"$folder/log" 2>&1 || {
  tail -n 20 "$folder/log"
  exit 1
}
touch "$folder/.built"
