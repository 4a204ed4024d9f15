# shellcheck shell=bash
# Installs what is missing and builds. It is sourced by the scripts beside it.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

# Each Debian package, with a command or a file by which to know it on any system.
declare -A sign_of=(
  [gcc]=cc
  [g++]=c++
  [gfortran]=gfortran
  [cmake]=cmake
  [ninja-build]=ninja
  [pkg-config]=pkg-config
  [python3]=python3
  [libabsl-dev]=include/absl/base/config.h
  [libdw-dev]=include/elfutils/libdwfl.h
  [libfabric-dev]=include/rdma/fabric.h
  [libpmix-dev]=include/pmix.h
  [libcli11-dev]=include/CLI/CLI.hpp
  [libpugixml-dev]=include/pugixml.hpp
  [libtomlplusplus-dev]=include/toml++/toml.h
  [libunwind-14-dev]=include/libunwind/__libunwind_config.h
  [libxxhash-dev]=include/xxhash.h
  [nlohmann-json3-dev]=include/nlohmann/json.hpp
  [autoconf]=autoconf
  [autoconf-archive]=share/aclocal/ax_mpi.m4
  [automake]=aclocal
  [chromium]=chromium
  [clang]=clang
  [dpkg-dev]=dpkg-shlibdeps
  [file]=file
  [gdb]=gdb
  [groff-base]=groff
  [libhdf5-mpich-dev]=h5pcc.mpich
  [libmpich-dev]=mpicc.mpich
  [iproute2]=ip
  [openmpi-bin]=mpirun.openmpi
  [procps]=pgrep
  [slurm-client]=srun
  [slurmctld]=slurmctld
  [slurmd]=slurmd
  [make]=make
  [mpich]=mpiexec.mpich
  [netpipe-mpich2]=NPmpich2
  [meson]=meson
  [python3-jsonschema]=jsonschema
  [valgrind]=valgrind
  [libgtest-dev]=include/gtest/gtest.h
  [librapidcheck-dev]=include/rapidcheck.h
  [python3-pytest]=pytest-3
  [python3-pytest-xdist]=lib/python3/dist-packages/xdist
  [clang-format]=clang-format
  [clang-tidy]=clang-tidy
  [flake8]=flake8
  [git]=git
  [mypy]=mypy
  [shellcheck]=shellcheck
)

say() {
  printf '%s: %s\n' "$(basename "$0")" "$*" >&2
}

is_debian_12() {
  grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

is_present() {
  local sign=${sign_of[$1]}
  if is_debian_12; then
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
  elif [[ $sign == */* ]]; then
    [[ -e /usr/$sign || -e /usr/local/$sign ]]
  else
    command -v "$sign" >/dev/null
  fi
}

install_with_apt() {
  local as_root=()
  if ((EUID == 0)); then
    say "installing $*"
  elif command -v sudo >/dev/null; then
    say "using sudo to install $*"
    as_root=(sudo)
  else
    say "there is no sudo; as root, run: apt-get install $*"
    exit 1
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
}

# Makes sure of these packages, and of those that the build needs.
require() {
  local package missing=()
  for package in g++ gfortran cmake ninja-build pkg-config python3 libabsl-dev libdw-dev libunwind-14-dev \
    libfabric-dev libpmix-dev libxxhash-dev libcli11-dev libpugixml-dev libtomlplusplus-dev \
    nlohmann-json3-dev "$@"; do
    is_present "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if is_debian_12; then
    install_with_apt "${missing[@]}"
    return
  fi
  say "packages are installed only on Debian 12. Install these, and run this again:"
  for package in "${missing[@]}"; do
    printf '  %s (on Debian, the package %s)\n' "${sign_of[$package]}" "$package" >&2
  done
  exit 1
}

# Takes a folder, and then options for CMake.
configure() {
  local folder=$1 generator=()
  shift
  [[ -e $folder/CMakeCache.txt ]] || generator=(-G Ninja)
  cmake -S "$root" -B "$folder" "${generator[@]}" --log-level=WARNING "$@" >/dev/null
}

build() {
  configure "$@"
  cmake --build "$1" --parallel "$(nproc)" >&2
}
