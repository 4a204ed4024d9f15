// Checks what an explicit interface would have had the compiler check, since mpif.h has none: a missing ierror
// argument, and an integer whose kind is too narrow.
#pragma once

#include "runtime/calls/call.h"

namespace strictmpi::checks {

void check_fortran_call(const FortranCall& call);

inline void suits_fortran() {
  if (const FortranCall* call = ActiveCall::current->fortran(); unlikely(call)) check_fortran_call(*call);
}

}  // namespace strictmpi::checks
