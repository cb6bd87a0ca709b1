# shellcheck shell=bash
# Sourced by the other scripts: moves to the checkout, and offers ways to install what is missing and to build.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build_packages=(
  cmake g++ ninja-build
  libboost-dev libcli11-dev libeigen3-dev libicu-dev libpng-dev libqhull-dev librandom123-dev libtinyxml2-dev
  libprotozero-dev liburdfdom-dev libyaml-cpp-dev nlohmann-json3-dev
)

# Optional for a build, but the tests run real ranks.
# shellcheck disable=SC2034
mpi_packages=(libopenmpi-dev openmpi-bin)

# Other versions lay code out differently. Debian 12 and Ubuntu 24.04 both have this one.
# shellcheck disable=SC2034
llvm=14

fail() {
  echo "error: $*" >&2
  exit 1
}

# Installs those of the named Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt here; assuming that the equivalents of these packages are installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "there is no sudo; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  # One stale third-party source fails the update, yet leaves the lists that we need.
  "${as_root[@]}" apt-get update || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${missing[@]}"
}

# Installs a dependency group of pyproject.toml into .venv, and puts that first on the PATH.
install_python_group() {
  install_packages python3-dev python3-venv
  .venv/bin/python -m pip --version &>/dev/null || python3 -m venv --clear .venv
  export PATH="$PWD/.venv/bin:$PATH"
  python -m pip install --quiet 'pip>=25.1' # the first to know dependency groups
  python -m pip install --quiet --group "$1"
}

# Installs Chromium for the viewer's tests, after the Python group `test`.
install_browser() {
  if grep -qx ID=ubuntu /etc/os-release; then
    python -m playwright install --with-deps --only-shell chromium # Ubuntu's own is a snap
  else
    install_packages chromium
  fi
}

# configure FOLDER [CMAKE_OPTION]...
# A folder that is already configured keeps its generator, and the options that are not named. A new one compiles
# all files of a target at once, which share their headers; that halves the time of a first build.
configure() {
  install_packages "${build_packages[@]}"
  local unity=(-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0)
  [[ ! -f $1/CMakeCache.txt ]] || unity=()
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S . -B "$1" "${unity[@]}" "${@:2}"
}

# build FOLDER [--target NAME]
build() {
  cmake --build "$@" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}

# The options that add the tests and the Python module, for the interpreter in .venv.
# shellcheck disable=SC2034
development_options=(-DDROVES_TESTS=ON -DDROVES_PYTHON=ON "-DPython_EXECUTABLE=$PWD/.venv/bin/python")

# The build type None keeps the asserts, and -O1 builds soon and still runs the physics at a useful speed.
# shellcheck disable=SC2034
sanitized_options=(-DDROVES_TESTS=ON -DDROVES_CUDA=OFF -DCMAKE_BUILD_TYPE=None
  "-DCMAKE_CXX_FLAGS=-O1 -g1 -D_GLIBCXX_ASSERTIONS")

# Sanitizers cannot start where the kernel randomises addresses widely. Some containers forbid turning that off.
with_fixed_addresses() {
  if setarch -R true 2>/dev/null; then setarch -R "$@"; else "$@"; fi
}
