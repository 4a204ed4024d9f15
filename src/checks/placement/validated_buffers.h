// Caches, for each call path, the arrays and heap blocks in which buffers have passed the placement checks. Another
// buffer there would pass too, so only its bounds have to be compared. Entries expire when a watched block is freed or
// a mapping changes.
#pragma once

#include "checks/memory/mappings.h"
#include "runtime/datatypes/buffer.h"

namespace strictmpi::checks {

struct ValidatedMemory {
  Interval memory;
  // The memory is a heap block, so the types of the program's pointers to it still have to be checked at each call.
  bool is_untyped;
  // See VectorSize::end_slot.
  Address vector_end_slot = 0;
};

// Caches the memory for the current call's path. A buffer of a derived datatype is never cached.
void remember_validated(const Buffer& buffer, Use use, ValidatedMemory validated);
// Returns null unless the buffer is non-empty, is aligned, and lies wholly in memory cached for the current call's
// path.
const ValidatedMemory* find_validated(const Buffer& buffer, Use use);

}  // namespace strictmpi::checks
