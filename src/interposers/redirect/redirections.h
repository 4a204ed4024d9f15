// Which of our libraries stands in for each library of another MPI.
#pragma once

#include <algorithm>
#include <string_view>

namespace strictmpi::redirect {

struct Redirection {
  std::string_view name;
  const char* own;
  // The library has MPI's C functions, whose names all ABIs share.
  bool is_c_library = false;
};

inline constexpr Redirection kRedirections[] = {
    {"libmpi_abi.so.1", "libmpi_abi.so.1", true},
    {"libmpi.so.12", "libstrictmpi_mpich.so", true},
    {"libmpich.so.12", "libstrictmpi_mpich.so", true},
    {"libmpifort.so.12", "libstrictmpi_mpichfort.so"},
    {"libmpichfort.so.12", "libstrictmpi_mpichfort.so"},
    {"libmpi.so.40", "libstrictmpi_openmpi.so", true},
    {"libmpi_cxx.so.40", "libstrictmpi_openmpi.so", true},
    {"libmpi_mpifh.so.40", "libstrictmpi_openmpifort.so"},
    {"libmpi_usempi_ignore_tkr.so.40", "libstrictmpi_openmpifort.so"},
    {"libmpi_usempif08.so.40", "libstrictmpi_openmpifort.so"},
    // Debian also has these under the name of their compiler.
    {"libmpi_mpifh-gfortran.so.40", "libstrictmpi_openmpifort.so"},
    {"libmpi_usempi_ignore_tkr-gfortran.so.40", "libstrictmpi_openmpifort.so"},
    {"libmpi_usempif08-gfortran.so.40", "libstrictmpi_openmpifort.so"},
    // LD_PRELOAD has no way to quote a space in a path, so it names these two by their files alone.
    {"libstrictmpi_heap.so", "libstrictmpi_heap.so"},
    {"libstrictmpi_new.so", "libstrictmpi_new.so"},
};

// The file's name can have further version numbers. Returns null for a library that is left alone.
inline const Redirection* redirection_of(std::string_view file) {
  for (const Redirection& each : kRedirections) {
    if (file.starts_with(each.name) && (file.size() == each.name.size() || file[each.name.size()] == '.')) return &each;
  }
  return nullptr;
}

inline bool is_own_c_library(std::string_view file) {
  return std::ranges::any_of(kRedirections,
                             [&](const Redirection& each) { return each.is_c_library && file == each.own; });
}

}  // namespace strictmpi::redirect
