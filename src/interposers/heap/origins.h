#pragma once

#include "checks/memory/heap_tracker.h"

namespace strictmpi::heap {

// Zero is unknown, which is all that is left once a program has allocated from very many stacks.
using OriginId = std::uint16_t;

void start_capturing_origins();
// The call must be live on this thread.
OriginId capture_origin(Caller caller);
Origin origin_of(OriginId id);

}  // namespace strictmpi::heap
