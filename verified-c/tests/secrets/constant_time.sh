#!/bin/sh
# Usage: constant_time.sh PATTERN COMMAND...
# The check must pass as it is, and must fail with the tool's report on each planted leak.
pattern=$1
shift
for leak in none branch address; do
  output=$("$@" $leak 2>&1)
  status=$?
  if test $leak = none; then
    test $status = 0 && echo "$output" | grep '^ok' && continue
  elif test $status != 0 && echo "$output" | grep -A1 "$pattern" | grep -q 'plant\|constant_time'; then
    echo "ok: a planted secret $leak is reported"
    continue
  fi
  printf '%s\nerror: the constant-time check went wrong with leak=%s\n' "$output" $leak >&2
  exit 1
done
