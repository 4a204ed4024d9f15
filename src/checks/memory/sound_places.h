#pragma once

#include "checks/memory/mappings.h"
#include "runtime/datatypes/buffer.h"

// Remembers the arrays in which the buffers of a call path have been found sound. While no memory has gone since,
// looking up another buffer there would give the same answer.
namespace strictmpi::checks {

struct SoundPlace {
  Interval memory;
  // It is a heap block, so what the program's pointers say of it still has to be asked each time.
  bool is_untyped;
};

// Both are for the current call. A buffer of a derived type is never remembered.
void remember_place(const Buffer& buffer, Use use, SoundPlace place);
// Null unless the buffer is not empty, is aligned, and lies wholly in one.
const SoundPlace* remembered_place(const Buffer& buffer, Use use);

}  // namespace strictmpi::checks
