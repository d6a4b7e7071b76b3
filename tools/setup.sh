# shellcheck shell=bash
# Installs what the build needs, and builds. Sourced by tools/test, tools/demo and .ci/run, from the
# top folder.

debian_packages=(
  g++ binutils cmake ninja-build
  libinih-dev libzstd-dev llvm-dev
  libcli11-dev libfmt-dev libsimdjson-dev
  libdw-dev libelf-dev zlib1g-dev liblzma-dev libbz2-dev
  libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev python3-pytest python3-pandas zstd
)
# nvcc without conda's own C++ compiler, so that everything is built with the system's.
cuda_packages=(
  cuda-version=12.9 cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-driver-dev
  cuda-cupti-dev cuda-nvtx-dev cuda-profiler-api
)
oldest_cuda=12.6

say() { printf '%s\n' "$*" >&2; }

fail() {
  say "$0: $*"
  exit 1
}

have() { command -v "$1" >/dev/null; }

# apt_install PACKAGE...: those that are missing.
apt_install() {
  local package missing=() as_root=()
  if ! have apt-get; then
    say "This system has no apt, so nothing is installed for you. If the build fails, install its"
    say "equivalents of these Debian packages, with the static inih, zstd and LLVM libraries: $*"
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    have sudo || fail "there is no sudo here. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  # One unreachable source fails the update, though the others may have all that is needed.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null ||
    fail "could not install ${missing[*]}. Debian 12 and later have them all."
}

# conda_install NAME PACKAGE...: from conda-forge into .deps/NAME, unless they are there already.
conda_install() {
  local prefix=$PWD/.deps/$1 installer
  shift
  [[ -f $prefix/.packages && $(<"$prefix/.packages") == "$*" ]] && return
  for installer in micromamba mamba conda; do
    have "$installer" || continue
    say "Installing $* from conda-forge into $prefix"
    rm -rf "$prefix"
    "$installer" create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge "$@" >&2 ||
      fail "$installer could not install $*."
    echo "$*" >"$prefix/.packages"
    return
  done
  fail "cannot install $*: that takes micromamba, mamba or conda on the PATH."
}

# The real Pythons and PyTorches under which scenarios run on the simulated GPU.
install_pythons() {
  local minor release
  for minor in 9 10 11 12 13 14; do conda_install "python-3.$minor" "python=3.$minor" greenlet; done
  # Their stacks cannot be read.
  conda_install python-3.8 python=3.8
  conda_install python-free-threaded python-freethreading=3.14
  # The nodes of their backward passes are laid out differently.
  for release in 2.10 2.14; do
    conda_install "pytorch-$release" python=3.13 "pytorch-cpu=$release"
  done
}

# The newest Python, with what builds and checks the wheel, and what its tests use.
install_wheel_tools() {
  conda_install wheel python=3.14 pip python-build scikit-build-core auditwheel \
    pytest pandas ipykernel nbconvert-core
}

# What the page of `report --html` is built, linted and tested with, unless it is there already.
npm_install() {
  have npm || apt_install npm
  [[ node_modules/.package-lock.json -nt package-lock.json ]] && return
  have npm || fail "the page of 'gpuprofile report --html' is built with npm. Install Node.js."
  say "Installing the page's packages from npm into node_modules"
  npm ci --loglevel=error >&2 || fail "npm could not install the page's packages."
}

is_usable_toolkit() {
  local version
  [[ -x $1/bin/nvcc ]] || return 1
  version=$("$1/bin/nvcc" --version 2>/dev/null | sed -n 's/.*release \([0-9.]*\).*/\1/p')
  printf '%s\n' "$oldest_cuda" "$version" | sort --version-sort --check=quiet || return 1
  [[ -f $1/include/cupti.h || -f $1/extras/CUPTI/include/cupti.h ]] ||
    compgen -G "$1/targets/*/include/cupti.h" >/dev/null
}

# Sets cuda_root.
find_or_install_cuda() {
  local nvcc
  nvcc=$(command -v nvcc) && nvcc=$(realpath "$nvcc")
  for cuda_root in "${CUDA_HOME:-}" "${nvcc%/bin/nvcc}" /usr/local/cuda /opt/cuda; do
    [[ -n $cuda_root ]] && is_usable_toolkit "$cuda_root" && return
  done
  say "No CUDA toolkit of version $oldest_cuda or later with CUPTI was found (CUDA_HOME can name one)."
  conda_install cuda "${cuda_packages[@]}"
  cuda_root=$PWD/.deps/cuda
}

# configure [CMAKE_OPTION...]: installs what is missing, and sets up build/.
configure() {
  [[ $(uname -s) == Linux ]] || fail "gpuprofile runs on Linux only, and this is $(uname -s)."
  apt_install "${debian_packages[@]}"
  have cmake || fail "the build needs CMake 3.25 or later."
  find_or_install_cuda
  npm_install
  if have ninja; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  cmake -S . -B build --log-level=WARNING \
    -DBUILD_TESTING=ON -DCUDAToolkit_ROOT="$cuda_root" "$@"
}

# build [TARGET...]
build() { cmake --build build --parallel "$(nproc)" ${1:+--target} "$@"; }
