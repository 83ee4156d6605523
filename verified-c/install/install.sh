#!/bin/sh
# The recipe of `make install`. Usage: install.sh BUILD_FOLDER VERSION PICOTLS_FOLDER
set -eu
umask 022
out=$1 version=$2 picotls=$3
here=verified-c/install

# Not every shell expands the ~ in PREFIX=~/x.
absolute() {
  case $1 in
  /* | '') printf '%s' "$1" ;;
  \~ | \~/*) printf '%s' "$HOME${1#?}" ;;
  *) printf '%s' "$PWD/$1" ;;
  esac
}
prefix=$(absolute "$INSTALL_PREFIX")
libdir=$(absolute "$INSTALL_LIBDIR")
stage=$(absolute "$INSTALL_DESTDIR")
root=$stage$prefix
lib=$stage$libdir

if ! mkdir -p "$root/bin" "$lib" 2>/dev/null || ! test -w "$root/bin" -a -w "$lib"; then
  echo "error: cannot write under $root; choose a folder of your own: make install PREFIX=~/.local" >&2
  exit 1
fi

# copy FOLDER FILE...
copy() {
  folder=$1
  shift
  mkdir -p "$folder"
  install -m 644 "$@" "$folder"
}

install -m 755 "$out/bin/looma" "$root/bin"
copy "$root/include" verified-c/include/*.h
for name in liblooma liblooma-picotls; do
  soname=$(readlink "$out/lib/$name.so")
  copy "$lib" "$out/lib/$name.a" "$out/lib/$name.so.$version"
  ln -sf "$name.so.$version" "$lib/$soname"
  ln -sf "$soname" "$lib/$name.so"
done

# Picotls has no stable ABI, so the adapter also comes as source, to compile beside any copy of it.
adapter=$root/share/looma/picotls
rm -rf "$adapter"
mkdir -p "$adapter"
for file in verified-c/adapters/picotls/*.[ch]; do
  sed 's,^#include "picotls/adapter.h",#include "adapter.h",' "$file" >"$adapter/${file##*/}"
done

if test -e "$out/lib/ossl-modules/looma.so"; then
  copy "$lib/ossl-modules" "$out/lib/ossl-modules/looma.so"
  {
    cat verified-c/adapters/openssl/openssl.cnf.in
    printf 'module = "%s"\n' "$(printf '%s' "$libdir/ossl-modules/looma.so" | sed 's/["\\]/\\&/g')"
  } >"$root/share/looma/openssl.cnf"
fi

mkdir -p "$lib/pkgconfig" "$lib/cmake/looma"
for name in looma looma-picotls; do
  {
    printf 'prefix=%s\nlibdir=%s\n' "$prefix" "$libdir" | sed 's/[ "#\\'\'']/\\&/g'
    sed "s/@VERSION@/$version/" "$here/$name.pc.in"
  } >"$lib/pkgconfig/$name.pc"
done
{
  echo "set(_looma_prefix_from_here [=[$(realpath -ms --relative-to="$libdir/cmake/looma" "$prefix/")]=])"
  sed "s/@VERSION@/$version/" "$here/looma-config.cmake.in"
} >"$lib/cmake/looma/looma-config.cmake"
sed "s/@VERSION@/$version/" "$here/looma-config-version.cmake.in" \
  >"$lib/cmake/looma/looma-config-version.cmake"

doc=$root/share/doc/looma
mkdir -p "$root/share/man/man1"
sh "$here/manual.sh" "$out/bin/looma" >"$root/share/man/man1/looma.1"
copy "$doc" LICENSE README.md
copy "$doc/docs" docs/*.md
# The pages that the manual links to beside the parts.
grep -hoE '\]\([^):#]*/[^):#]*\.md' README.md docs/*.md | sed 's,^](\(\.\./\)*,,' | sort -u |
  while read -r page; do copy "$doc/$(dirname "$page")" "$page"; done
copy "$doc/docs/performance" docs/performance/*
sed -i 's,](\.\./verified-c/examples,](../examples,; s,](\.\./verified-c/include/,](../../../../include/,' \
  "$doc"/docs/*.md
copy "$doc/examples" verified-c/examples/*.[ch]
grep -v '^#' "$here/notices.txt" | while read -r name linked_into part file; do
  case $file in
  PICOTLS/*) file=$picotls/${file#*/} ;;
  *) file=build/deps/$name/src/$file ;;
  esac
  printf '==== %s (%s), in %s ====\n\n' "$name" "${file#*/src/}" "$linked_into"
  case $part in
  all) cat "$file" ;;
  head) sed '/\*\//q' "$file" ;;
  esac
  echo
done >"$doc/THIRD-PARTY-NOTICES"
echo "  INSTALL $root"
