#!/usr/bin/env bash
# Starts a program on this host, with the options and the three leading arguments of MPJ Express's launcher.
set -euo pipefail
reprise=$(dirname "$(readlink -f "$0")")/reprise

die() {
  echo "mpjrun.sh: $*" >&2
  exit 2
}

ranks=1
path=${CLASSPATH:-.}
options=()
while [[ ${1:-} == -* && $1 != -jar ]]; do
  case $1 in
    -np | -cp | -classpath | -wdir | -dev | -dport | -mpjport | -sport | -psl | -headnodeip)
      (($# > 1)) || die "$1 needs a value"
      case $1 in
        -np) ranks=$2 ;;
        -cp | -classpath) path=$2 ;;
        -wdir) cd "$2" ;;
      esac # The others choose devices and ports, which Reprise does by itself.
      shift
      ;;
    -machinesfile) die "this starts ranks on one host only; for several, use mpiexec or srun with: reprise java mpi.MpjMain CLASS" ;;
    *) options+=("$1") ;;
  esac
  shift
done
[[ ${1:-} != -jar ]] || shift
(($#)) || die "usage: mpjrun.sh [-np N] [-cp PATH] [JVM options] CLASS | [-jar] JAR [ARGS...]"
[[ $1 != *.jar ]] || path=$1:$path
exec "$reprise" run -n "$ranks" ${options[@]+"${options[@]}"} -cp "$path" mpi.MpjMain "$@"
