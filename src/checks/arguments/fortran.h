#pragma once

#include "runtime/calls/call.h"

namespace strictmpi::checks {

void check_fortran_call(const FortranCall& call);

// What an interface would have had the compiler check, which mpif.h lacks.
inline void suits_fortran() {
  if (const FortranCall* call = fortran_call()) check_fortran_call(*call);
}

}  // namespace strictmpi::checks
