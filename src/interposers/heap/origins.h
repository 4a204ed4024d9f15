// Interns the stacks from which heap blocks are allocated and freed, as 16-bit ids. The table has a fixed size and
// takes no lock.
#pragma once

#include "checks/memory/heap_tracker.h"

namespace strictmpi::heap {

// Zero means an unknown origin, which every new stack gets once the table is full.
using OriginId = std::uint16_t;

void start_capturing_origins(Unwinder* unwinder);
// The call must be live on this thread.
OriginId capture_origin(Caller caller, ThreadState& thread);
Origin origin_of(OriginId id);

}  // namespace strictmpi::heap
