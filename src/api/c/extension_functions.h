// Helpers for the functions that another MPI's library has beyond the standard's.
#pragma once

#include <mpi.h>

#include <cstdio>
#include <cstdlib>

#include "api/c/alias.h"

// An unsupported extension takes any arguments, reads none, and returns MPI_ERR_UNSUPPORTED_OPERATION.
#define STRICTMPI_UNSUPPORTED(name)                                \
  [[gnu::alias("strictmpi_unsupported_extension")]] int P##name(); \
  [[gnu::weak, gnu::alias("strictmpi_unsupported_extension")]] int name();

namespace strictmpi::api {

// For the parts of the C++ bindings that programs import, and that cannot return an error.
[[noreturn]] inline void end_for_cxx_bindings() {
  std::fputs(
      "strictmpi: this part of the C++ bindings, which MPI 3.0 has removed, is not supported; "
      "call the C function instead\n",
      stderr);
  std::abort();
}

}  // namespace strictmpi::api
