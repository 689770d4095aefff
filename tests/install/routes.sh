#!/usr/bin/env bash
# Takes each route by which a program gets Stoker, and runs add, softmax and matmul there.
#
#   routes.sh quick BUILD   what needs no second build: find_package, and configuring as a subproject
#   routes.sh installed     the .deb, find_package and pkg-config; shared and static
#   routes.sh subproject    FetchContent and add_subdirectory, with Clang and downloaded dependencies
#   routes.sh all           the last two
#
# Those build the last commit, and delete its source and build trees before anything runs. The .deb
# is only unpacked, unless INSTALL_DEB is set: then apt installs it, and removes it afterwards.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=${here%/tests/install}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$here/consumer" "$work"
export CMAKE_GENERATOR=Ninja

fail() { echo "FAILED: $*" >&2 && exit 1; }
quietly() { "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && fail "$*"; }; }
say() { printf '%-28s' "$1:"; }

# Usage: build_consumer [CMAKE_OPTION...]
build_consumer() {
  quietly cmake -S "$work/consumer" -B "$work/app-build" -DCMAKE_COMPILE_WARNING_AS_ERROR=ON "$@"
  quietly cmake --build "$work/app-build"
}

# Usage: by_find_package NAME PREFIX [CMAKE_OPTION...]
by_find_package() {
  rm -rf "$work/app-build"
  build_consumer -DCMAKE_PREFIX_PATH="$2" "${@:3}"
  say "find_package, $1" && "$work/app-build/app"
  if ldd "$work/app-build/app" | grep libmpi; then fail "the core links MPI"; fi
}

# Usage: by_pkg_config NAME LIBDIR
by_pkg_config() {
  local flags
  read -ra flags < <(PKG_CONFIG_PATH=$2/pkgconfig pkg-config --cflags --libs stoker)
  quietly c++ -std=c++20 "$work/consumer/main.cpp" "${flags[@]}" -o "$work/app"
  say "pkg-config, $1" && LD_LIBRARY_PATH=$2 "$work/app"
}

on_two_ranks() {
  say "stoker::mpi, $1"
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
    mpirun -n 2 "$work/app-build/ranks"
}

# Usage: check_command PREFIX
check_command() {
  local driver
  driver=$("$1/bin/stoker" ze printenv ZE_ENABLE_ALT_DRIVERS)
  [[ ${driver##*,} == "$1"/lib*/libze_stoker.so ]] || fail "stoker ze chose $driver"
}

# Usage: refuses_to_configure TEXT [CMAKE_OPTION...]
refuses_to_configure() {
  ! cmake "$work/app-build" -DSTOKER_DOWNLOAD=all "${@:2}" >"$work/log" 2>&1 || fail "no error: $1"
  tr -s ' \n' ' ' <"$work/log" | grep -q "Stoker needs fmt.*$1.*libfmt-dev" ||
    { cat "$work/log" && fail "the error lacks '$1'"; }
}

check_failed_downloads() {
  local mirror=-DSTOKER_DEBIAN_MIRRORS=file://$work/mirror pool=$work/mirror/pool/main/f/fmtlib
  rm -rf "$work/app-build/_deps/stoker-build/dependencies"
  refuses_to_configure "file://$work/mirror" "$mirror" -DSTOKER_DOWNLOAD_DIR="$work/downloads"
  mkdir -p "$pool" && echo other >"$pool/fmtlib_9.1.0+ds1.orig.tar.gz"
  refuses_to_configure "its SHA-256 is" "$mirror"
  refuses_to_configure "STOKER_DOWNLOAD is none" "$mirror" -DSTOKER_DOWNLOAD=none \
    -DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON
}

quick() {
  quietly cmake --install "$1" --prefix "$work/first"
  mv "$work/first" "$work/moved prefix"
  by_find_package "moved" "$work/moved prefix"
  check_command "$work/moved prefix"

  rm -rf "$work/app-build"
  quietly cmake -S "$work/consumer" -B "$work/app-build" -DFOLDER="$root" -DSTOKER_DOWNLOAD=none \
    -DSTOKER_DOWNLOAD_DIR="$(sed -n 's/^STOKER_DOWNLOAD_DIR:PATH=//p' "$1/CMakeCache.txt")"
  if grep -r --include='*.cmake' 'file(INSTALL' "$work/app-build/_deps"; then fail "a subproject has install rules"; fi
  # Debian's packages are all that a build needs.
  if [[ -e /usr/include/dlpack ]] && find "$work/app-build" -name dlpack.h | grep .; then
    fail "DLPack was unpacked, though the system has it"
  fi
  check_failed_downloads
}

installed() {
  local build=$work/source/build-deb debs=$work/debs prefix=/usr
  quietly git clone "$root" "$work/source"
  quietly cmake -S "$work/source" --preset deb -DSTOKER_WITH_MPI=ON -DCMAKE_COMPILE_WARNING_AS_ERROR=ON
  quietly cmake --build "$build" --target package
  mkdir "$debs" && mv "$build"/*.deb "$debs"
  # The same objects make the static library.
  quietly cmake "$build" -DBUILD_SHARED_LIBS=OFF
  quietly cmake --build "$build"
  quietly cmake --install "$build" --prefix "$work/static"
  rm -rf "$work/source"

  for deb in "$debs"/*; do dpkg-deb --field "$deb" Package Depends Recommends; done
  if [[ -v INSTALL_DEB ]]; then
    trap 'quietly apt-get purge -y stoker stoker-mpi; rm -rf "$work"' EXIT
    quietly apt-get install -y "$debs"/*
  else
    prefix=$work/unpacked/usr
    quietly apt-get install --simulate "$debs"/*
    for deb in "$debs"/*; do dpkg-deb --extract "$deb" "$work/unpacked"; done
  fi
  "$prefix/bin/stoker" check
  check_command "$prefix"
  for name in stoker stoker_mpi; do
    "$here/exports.sh" "$prefix"/lib/*/lib$name.so "$work"/static/lib/*/lib$name.a
  done
  for route in ".deb $prefix" "static $work/static"; do
    read -r name folder <<<"$route"
    by_find_package "$name" "$folder" -DCOMPONENTS=mpi
    on_two_ranks "$name"
    by_pkg_config "$name" "$(dirname "$folder"/lib/*/libze_stoker.so)"
  done
}

# Keeps the consumer's install, which must be its own program alone.
keep_app() {
  quietly cmake --install "$work/app-build" --prefix "$work/$1"
  [[ $(find "$work/$1" -type f) == "$work/$1/bin/app" ]] || fail "Stoker added to the install"
}

subproject() {
  quietly git clone --bare "$root" "$work/stoker.git"
  rm -rf "$work/app-build"
  CXX=${CLANG:-clang++} build_consumer -DGIT_URL="file://$work/stoker.git" \
    -DGIT_TAG="$(git -C "$root" rev-parse HEAD)" -DSTOKER_DOWNLOAD=all -DOWN_FMT=ON
  keep_app FetchContent
  build_consumer -DGIT_URL= -DFOLDER="$work/app-build/_deps/stoker-src"
  keep_app add_subdirectory
  rm -rf "$work/app-build" "$work/stoker.git"
  for route in FetchContent add_subdirectory; do say $route && "$work/$route/bin/app"; done
}

case ${1:-} in
  quick) quick "$2" ;;
  installed | subproject) "$1" ;;
  all) installed; subproject ;;
  *) sed -n '2,10s/^# \?//p' "$0" && exit 2 ;;
esac
