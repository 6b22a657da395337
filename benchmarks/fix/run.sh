#!/usr/bin/env bash
# Times the programs here before and after `cmem-tidy --fix`, and checks that the results are equal.
#
#   run.sh fix DIR [CMEM-TIDY]   writes DIR/before and DIR/after; needs no GPU
#   run.sh time DIR              builds and runs them; needs nvcc and a GPU, and no cmem-tidy
set -euo pipefail

# compare DIR PROGRAM ARGUMENT...: one line for each argument.
compare() {
  local directory=$1 program=$2 before after
  shift 2
  for version in before after; do
    nvcc -O3 -arch=native "$directory/$version/$program.cu" -o "$scratch/$version"
  done
  for argument; do
    before=$("$scratch/before" "$argument" "$scratch/before.result")
    after=$("$scratch/after" "$argument" "$scratch/after.result")
    cmp "$scratch/before.result" "$scratch/after.result"
    echo "$program $argument: $before ms before, $after ms after, equal results"
  done
}

case "${1:-} $#" in
"fix 2" | "fix 3")
  for version in before after; do
    mkdir -p "$2/$version"
    cp "$(dirname "$0")"/*.{cu,cuh} "$2/$version"
  done
  for file in "$2"/after/*.cu; do
    "${3:-cmem-tidy}" --quiet --fix --checks=cmem-parameter-copy "$file" -- -rdc=false
    if diff "$2/before/${file##*/}" "$file"; then
      echo "--fix changed nothing in $file" >&2
      exit 1
    fi
  done
  ;;
"time 2")
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  compare "$2" finite-difference 256 8 1
  compare "$2" parameter-copy 4 32 200
  ;;
*)
  echo "usage: $0 fix DIR [CMEM-TIDY] | time DIR" >&2
  exit 2
  ;;
esac
