# shellcheck shell=bash
# Installs what is missing and builds. It is sourced by the scripts beside it.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

# Each Debian package, with a sign by which to know it on any system: a command, a pkg-config module, or a pattern of
# files below /usr or /usr/local.
declare -A sign_of=(
  [gcc]=cc
  [g++]=c++
  [gfortran]=gfortran
  [cmake]=cmake
  [ninja-build]=ninja
  [pkg-config]=pkg-config
  [python3]=python3
  [libabsl-dev]=include/absl/base/config.h
  [libdw-dev]=libdw.pc
  [libfabric-dev]=libfabric.pc
  [libpmix-dev]=pmix.pc
  [libcereal-dev]=include/cereal/cereal.hpp
  [libcli11-dev]=include/CLI/CLI.hpp
  [libpugixml-dev]=include/pugixml.hpp
  [libtomlplusplus-dev]=include/toml++/toml.h
  [libunwind-LLVM-dev]="include/*unwind*/__libunwind_config.h"
  [libxxhash-dev]=libxxhash.pc
  [libzstd-dev]=libzstd.pc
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
  [libopenmpi-dev]=ompi-c.pc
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
  [libjemalloc2]="lib*/**/libjemalloc.so.2"
  [libmimalloc-dev]="lib*/**/libmimalloc.so"
  [libtcmalloc-minimal4]="lib*/**/libtcmalloc_minimal.so.4"
  [python3-numpy]="lib*/python3*/*-packages/numpy"
  [libgtest-dev]=include/gtest/gtest.h
  [librapidcheck-dev]=include/rapidcheck.h
  [python3-pytest]=pytest-3
  [python3-pytest-xdist]="lib*/python3*/*-packages/xdist"
  [clang-format]=clang-format
  [clang-tidy]=clang-tidy
  [flake8]=flake8
  [git]=git
  [mypy]=mypy
  [shellcheck]=shellcheck
)
needed_to_build=(
  g++ gfortran cmake ninja-build pkg-config python3 libabsl-dev libdw-dev libunwind-LLVM-dev libxxhash-dev libzstd-dev
  libcli11-dev libpugixml-dev libtomlplusplus-dev libcereal-dev nlohmann-json3-dev
)
needed_for_clusters=(libfabric-dev libpmix-dev)

say() {
  printf '%s: %s\n' "$(basename "$0")" "$*" >&2
}

has_apt() {
  command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

# Newer releases add t64 to some names. LLVM stands for any version of LLVM.
is_installed() {
  local pattern=${1/LLVM/[0-9]*}
  [[ $(dpkg-query --show --showformat=' ${db:Status-Status}' "$pattern" "${pattern}t64" 2>/dev/null) == *" installed"* ]]
}

has_files() (
  shopt -s globstar
  compgen -G "/usr/$1" >/dev/null || compgen -G "/usr/local/$1" >/dev/null
)

is_present() {
  local sign=${sign_of[$1]}
  if has_apt; then
    is_installed "$1"
  elif [[ $sign == *.pc ]]; then
    pkg-config --exists "${sign%.pc}" 2>/dev/null
  elif [[ $sign == */* ]]; then
    has_files "$sign"
  else
    command -v "$sign" >/dev/null
  fi
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    sudo "$@"
  fi
}

# Prints the name that this distribution has for a package, or nothing.
name_for_apt() {
  local name=$1 candidate
  if [[ $name == *LLVM* ]]; then
    name=${name/LLVM/$(apt-cache depends llvm | sed -n 's/.*Depends: llvm-\([0-9]*\)$/\1/p')}
  fi
  for candidate in "$name" "${name}t64"; do
    if [[ $(LC_ALL=C apt-cache policy "$candidate") =~ Candidate:\ [0-9] ]]; then
      echo "$candidate"
      return
    fi
  done
}

list_missing() {
  local package
  for package in "$@"; do
    printf '  %s (on Debian, the package %s)\n' "${sign_of[$package]}" "${package/LLVM/N}" >&2
  done
}

# Installs those of the packages that the distribution has.
install_with_apt() {
  local package name names=()
  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    say "there is no sudo to install packages with"
    return
  fi
  as_root apt-get update -qq
  for package in "$@"; do
    name=$(name_for_apt "$package")
    [[ -z $name ]] || names+=("$name")
  done
  ((${#names[@]} > 0)) || return 0
  ((EUID == 0)) || say "using sudo"
  say "installing ${names[*]}"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends --no-remove "${names[@]}" \
    >/dev/null
}

absent_among() {
  local package
  for package in "$@"; do
    is_present "$package" || echo "$package"
  done
}

# Makes sure of these packages, and of those that the build needs.
require() {
  local missing
  mapfile -t missing < <(absent_among "${needed_to_build[@]}" "${needed_for_clusters[@]}" "$@")
  ((${#missing[@]} > 0)) || return 0
  ! has_apt || install_with_apt "${missing[@]}"

  mapfile -t missing < <(absent_among "${needed_to_build[@]}" "$@")
  if ((${#missing[@]} > 0)); then
    say "install these, and run this again:"
    list_missing "${missing[@]}"
    exit 1
  fi
  mapfile -t missing < <(absent_among "${needed_for_clusters[@]}")
  if ((${#missing[@]} > 0)); then
    say "jobs on one host will work. Clusters also need these:"
    list_missing "${missing[@]}"
  fi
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
