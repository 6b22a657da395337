#!/bin/sh
# exits.sh STATUS COMMAND...: runs the command, and fails unless it exits with that status.
expected=$1
shift
"$@"
actual=$?
if [ "$actual" -ne "$expected" ]; then
  echo "exit status $actual, expected $expected: $*" >&2
  exit 1
fi
