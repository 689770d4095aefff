#!/usr/bin/env bash
# Checks that a shared library exports what the public headers declare, and nothing else.
# Usage: exports.sh SHARED STATIC, which are two builds of one library.
set -euo pipefail
headers=("$(dirname "$0")"/../../include/stoker/*.hpp)

unmarked=$(grep -l '^namespace stoker' "${headers[@]}" |
  xargs -d '\n' grep -L '^#pragma GCC visibility push(default)' || true)
[[ -z $unmarked ]] || { echo "These lack the visibility pragmas: $unmarked" && exit 1; }

# Each part of a symbol's name must be a word of the headers. Forward declarations do not count,
# nor do the uses of internal names.
public_words() {
  sed -E 's|//.*||; /^(class|struct) \w+;/d; /^namespace \w+ \{/d; s/(runtime|ops)::\w+//g' \
    "${headers[@]}" | grep -oE '\w+'
  echo detail
}

# Turns symbols into such names as stoker::Queue::launch, with no parameters or template arguments.
to_names() {
  c++filt --no-params |
    sed -E 's/^(typeinfo|typeinfo name|vtable) for //; s/\[abi:\w+\]//g; s/::operator.*//' |
    sed -E ':a; s/<[^<>]*>//; ta; s/\(.*//; s/~//' | sort -u
}

exported=$(nm --dynamic --defined-only --format=just-symbols "$1" | to_names)
strays=$(awk -F '::' 'NR == FNR { known[$0]; next }
  { for (i = 1; i <= NF; ++i) if ($1 != "stoker" || !($i in known)) { print; next } }' \
  <(public_words) - <<<"$exported")
[[ -z $strays ]] || { printf 'These are exported but not public:\n%s\n' "$strays" && exit 1; }

# GCC may hide a class that is first declared outside the pragmas.
classes=$(sed -nE 's/^(class|struct) (\w+) .*/\2/p' "${headers[@]}" | paste -sd '|')
members=$(nm --defined-only "$2" | awk '$2 == "T" { print $3 }' | to_names |
  grep -E "^stoker::(triton::|mpi::)?($classes)::\w+$")
missing=$(comm -23 - <(echo "$exported") <<<"$members")
[[ -z $missing ]] || { printf 'These are public but not exported:\n%s\n' "$missing" && exit 1; }
echo "${1##*/} exports $(wc -l <<<"$exported") names, all public."
