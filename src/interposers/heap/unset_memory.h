// Fills new memory with the pattern of heap_tracker.h, for --uninitialized.
#pragma once

#include "checks/memory/heap_tracker.h"

namespace strictmpi::heap {

// Returns whether pages that the process has never touched have been left out.
bool fill_as_unset(Address start, Count bytes);

}  // namespace strictmpi::heap
