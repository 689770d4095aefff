#!/bin/sh
# Checks how jobs end when one rank fails. The arguments start mpi_tests on four ranks.
set -eu

# Usage: expect SCENARIO STATUS MESSAGE COMMAND...
expect() {
  scenario=$1 wanted=$2 message=$3 status=0
  shift 3
  output=$(timeout 120 "$@" "$scenario" 2>&1) || status=$?
  case "$status $output" in
    "$wanted "*"$message"*) echo "$scenario: ended with '$message'" ;;
    *) printf '%s: status %s, and:\n%s\n' "$scenario" "$status" "$output" && exit 1 ;;
  esac
}

expect throws 1 "rank 2: the disk is full" "$@"
expect throws_under_own_mpi 1 "rank 2: the disk is full" "$@"
expect returns_early 1 "rank 0 is at all_gather, but rank 2 is at the end of run" "$@"
