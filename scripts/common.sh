# Shared by the scripts in this folder, which source it.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Tools that are not Debian packages go here.
deps="${STOKER_DEPS_DIR:-$PWD/build/deps}"

# Installs those of these Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "No apt-get here, so these are assumed to be installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ "$(dpkg-query -W -f='${db:Status-Status} ' "$package" 2>/dev/null)" == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs Python packages into $deps/venv.
install_python_packages() {
  install_packages python3-venv
  [[ -x "$deps/venv/bin/pip" ]] || /usr/bin/python3 -m venv "$deps/venv"
  "$deps/venv/bin/pip" install --quiet --disable-pip-version-check "$@"
}

install_build_packages() {
  install_packages g++ cmake ninja-build libfmt-dev nlohmann-json3-dev libcli11-dev libxxhash-dev \
    libdlpack-dev opencl-c-headers spirv-headers libze-dev ocl-icd-libopencl1 pocl-opencl-icd
}

install_test_packages() {
  install_build_packages
  install_packages libgtest-dev python3-pip python3-dev intel-opencl-icd
  install_packages libopenmpi-dev openmpi-bin pkgconf
  install_packages chromium-headless-shell
  scripts/ze-runtimes "$deps"
  install_python_packages numpy==2.4.6 ml_dtypes==0.7.0 pytest==9.2.0 nanobind==3.1.0 \
    scikit-build-core==1.2.1
  # The test of the wheel compiles the library again in another folder, which this makes quick.
  install_packages ccache
  export CCACHE_BASEDIR=$PWD CCACHE_DEPEND=1
}

configure() {
  cmake --preset "$@" -DSTOKER_DEPS_DIR="$deps" | sed -n 's/^-- Stoker: //p'
}
