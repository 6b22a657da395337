#!/usr/bin/env bash
# run.sh [CMEM_TIDY]: builds each program of this folder with nvcc and runs it on a GPU. A program passes if it
# misbehaves just as cmem-tidy's message says. lit checks the messages, and needs no GPU.
set -euo pipefail
shopt -s nullglob

tool=$(realpath "$(command -v "${1:-cmem-tidy}")")
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

status=0
# The code of --explain must give what the table gives.
python3 Inputs/recipes.py "$tool" >"$scratch/recipes.cu"
for test in *.cu "$scratch/recipes.cu"; do
  # A second unit, if the program has one, is its namesake in Inputs.
  if nvcc -arch=native -w "$test" Inputs/"$test"* -o "$scratch/program" && "$scratch/program"; then
    echo "PASS: $test"
  else
    echo "FAIL: $test"
    status=1
  fi
done
exit "$status"
