#!/usr/bin/env bash
# Installs the Python package with pip, and runs add, softmax, matmul and the command from there.
#
#   routes.sh quick BUILD PYTHON [PIP_OPTION...]   a wheel, made with PYTHON's own build tools
#   routes.sh folder|wheel|git [PIP_OPTION...]     that route, from the last commit into a new venv
#
# The source and build trees are gone before anything runs. `quick` compiles beside BUILD with the
# same flags, so that ccache has the objects; for that it also links the system's fmt, as BUILD does.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=${here%/tests/python}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH
export PIP_DISABLE_PIP_VERSION_CHECK=1

fail() { echo "FAILED: $*" >&2 && exit 1; }
quietly() { "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && fail "$*"; }; }

# Usage: check PYTHON COMMAND
check() {
  local driver
  cp "$here/installed.py" "$work"
  cd "$work"
  "$1" installed.py "$work"
  "$2" check
  driver=$("$2" ze printenv ZE_ENABLE_ALT_DRIVERS)
  [[ ${driver##*,} == "$work"/*/stoker/lib/libze_stoker.so ]] || fail "stoker ze chose $driver"
}

quick() {
  local build=$1-wheel python=$2
  rm -rf "$build"
  quietly "$python" -m pip wheel --no-build-isolation --no-deps --wheel-dir "$work" "$root" \
    --config-settings=build-dir="$build" \
    --config-settings=cmake.define.STOKER_DOWNLOAD_DIR="$1/downloads" \
    --config-settings=cmake.define.CMAKE_DISABLE_FIND_PACKAGE_fmt=OFF "${@:3}"
  rm -rf "$build"
  quietly "$python" -m pip install --no-deps --target "$work/site" "$work"/*.whl
  PYTHONPATH=$work/site check "$python" "$work/site/bin/stoker"
}

fresh() {
  local pip=$work/venv/bin/pip what=$work/source
  quietly python3 -m venv "$work/venv"
  quietly git clone "$root" "$work/source"
  case $1 in
    git) what=git+file://$work/source ;;
    wheel)
      quietly "$pip" wheel --no-deps --wheel-dir "$work" "$what" "${@:2}"
      rm -rf "$work/source"
      what=$(echo "$work"/*.whl)
      ;;
  esac
  quietly "$pip" install "$what" "${@:2}"
  rm -rf "$work/source"
  if ldd "$work"/venv/lib/*/site-packages/stoker/{*.so,bin/*,lib/*} | grep libfmt; then
    fail "the package needs libfmt"
  fi
  if "$work/venv/bin/stoker" devices 2>&1 | grep "this build lacks"; then fail "a back end"; fi
  check "$work/venv/bin/python" "$work/venv/bin/stoker"
}

case ${1:-} in
  quick) quick "${@:2}" ;;
  folder | wheel | git) fresh "$@" ;;
  *) sed -n '2,8s/^# \?//p' "$0" && exit 2 ;;
esac
