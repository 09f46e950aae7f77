#!/usr/bin/env bash
# Starts a program with the options and the three leading arguments of MPJ Express's launcher.
set -euo pipefail
script=$0
while [[ -L $script ]]; do
  target=$(readlink "$script")
  [[ $target == /* ]] && script=$target || script=$(dirname "$script")/$target
done
[[ $script == */* ]] || script=./$script
# The ranks are processes on this host, unless a later -dev or -machinesfile says otherwise.
exec "${script%/*}/reprise" -dev local "$@"
