#!/bin/sh
# Installs a build, then builds and runs an example against it. Usage: run.sh BUILD_DIR
set -eu
here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$1" --prefix "$work/prefix"
cmake -S "$here" -B "$work/build" -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix"
cmake --build "$work/build"
"$work/build/own_kernel" "$here/../../examples/scale.cl" | grep '26.89 73.11 50.00 50.00'
"$work/prefix/bin/stoker" --version
