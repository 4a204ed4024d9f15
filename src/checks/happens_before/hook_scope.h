// The scope in which a hook of -fsanitize=mpi uses the library.
#pragma once

#include "runtime/calls/call.h"
#include "runtime/windows/small_accesses.h"

namespace strictmpi::checks {

// Holds the library's lock, and has the race detector know all that the program can have seen in its windows.
class HookScope : LibraryScope {
 public:
  HookScope() { take_records_of_small_puts(); }
};

}  // namespace strictmpi::checks
