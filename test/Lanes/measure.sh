#!/usr/bin/env bash
# Runs each file of this folder on a GPU, and fails if a count in it is not the measured one.
set -euo pipefail

cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

status=0
for test in *.cu; do
  echo "$test"
  { nvcc -arch=native -w -DMEASURE "$test" -o "$scratch/program" && "$scratch/program"; } || status=1
done
exit "$status"
