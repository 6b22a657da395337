#!/bin/sh
# linked.sh PREFIX NEW: makes NEW a toolkit whose headers are links to those of a conda prefix.
set -eu
mkdir -p "$2/include"
ln -s "$1"/targets/*-linux/include/* "$2/include"
