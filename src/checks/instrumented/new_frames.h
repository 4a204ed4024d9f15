// With --uninitialized, fills the local variables of each instrumented function with a pattern as it begins.
#pragma once

#include "runtime/calls/unwinding.h"

namespace strictmpi::checks {

// Called on any thread, without the library's lock.
void fill_unset_locals(EntryFrame entry);

}  // namespace strictmpi::checks
