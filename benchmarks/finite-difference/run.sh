#!/usr/bin/env bash
# Times update.cu before and after `cmem-tidy --fix`, and checks that the results are equal.
#
#   run.sh fix DIR [CMEM-TIDY]   writes DIR/before.cu and DIR/after.cu; needs no GPU
#   run.sh time DIR              builds and runs them; needs nvcc and a GPU, and no cmem-tidy
set -euo pipefail

case "${1:-} $#" in
"fix 2" | "fix 3")
  mkdir -p "$2"
  cp "$(dirname "$0")/update.cu" "$2/before.cu"
  cp "$2/before.cu" "$2/after.cu"
  "${3:-cmem-tidy}" --quiet --fix "$2/after.cu" -- -rdc=false
  if diff "$2/before.cu" "$2/after.cu"; then
    echo "--fix changed nothing" >&2
    exit 1
  fi
  ;;
"time 2")
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  for version in before after; do
    nvcc -O3 -arch=native "$2/$version.cu" -o "$scratch/$version"
  done
  for materials in 256 8 1; do
    before=$("$scratch/before" "$materials" "$scratch/before.field")
    after=$("$scratch/after" "$materials" "$scratch/after.field")
    cmp "$scratch/before.field" "$scratch/after.field"
    echo "$materials materials: $before ms before, $after ms after, equal results"
  done
  ;;
*)
  echo "usage: $0 fix DIR [CMEM-TIDY] | time DIR" >&2
  exit 2
  ;;
esac
