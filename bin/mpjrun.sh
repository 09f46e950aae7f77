#!/usr/bin/env bash
# Starts a program on this host, with the options and the three leading arguments of MPJ Express's launcher.
set -euo pipefail
script=$0
while [[ -L $script ]]; do
  target=$(readlink "$script")
  [[ $target == /* ]] && script=$target || script=$(dirname "$script")/$target
done
[[ $script == */* ]] || script=./$script
# The ranks are processes, unless a later -dev says multicore.
exec "${script%/*}/reprise" -dev niodev "$@"
