// Coalesces the instrumented loads and stores of window memory. One instruction mostly walks through a window at a
// constant stride, so its accesses are merged into one strided interval without taking the library's lock. The interval
// is added to the window's history as a single access before any vector clock changes.
#pragma once

#include <absl/functional/function_ref.h>

#include "checks/memory/mappings.h"
#include "runtime/calls/call.h"

namespace strictmpi::checks {

// The lock-free fast path. Returns true if the access needs no further work, normally because it continues one of this
// thread's coalesced accesses.
bool extends_coalesced_access(Address address, Count bytes, Address instruction);
void coalesce_access(Interval memory, Use use, Address instruction, absl::FunctionRef<Site()> site);

// Notes a volatile or atomic load, which is assumed to poll a flag.
void note_flag_load(Address address, Address instruction);
// Notes a volatile or atomic store, which is assumed to set a flag.
void note_flag_store(Address address, Address instruction);
// Notes that any plain load next to a call of the current MPI function may poll a flag too.
void note_polling_call();

}  // namespace strictmpi::checks
