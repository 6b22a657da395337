#!/usr/bin/env bash
# bare.sh TOOLKIT COMMAND...: runs it with an empty environment, in a mount namespace where TOOLKIT
# and those in the usual places are empty.
# shellcheck disable=SC2016
exec unshare --map-root-user --mount bash -ec '
  for toolkit in "$0" /usr/local/cuda /opt/cuda; do
    [[ ! -d $toolkit ]] || mount -t tmpfs none "$toolkit"
  done
  exec env -i PATH=/usr/bin:/bin "$@"' "$@"
