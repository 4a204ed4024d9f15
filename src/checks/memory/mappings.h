// Determines whether memory is readable or writable, from a cache of the kernel's mappings. The cache is dropped when
// the heap tracker sees the program unmap memory or change its protection.
#pragma once

#include "runtime/errors/checked_arithmetic.h"

namespace strictmpi::checks {

enum class Use : std::uint8_t { kRead, kWrite };

// Returns the memory around the start of `wanted` that permits `use`. The result reaches to the end of `wanted` or
// beyond, or else to the first unusable byte. A result that covers `wanted` can be stale; any other is up to date.
Interval usable_memory(Interval wanted, Use use);

// Returns false only if the address certainly lies in no module's static data.
bool may_be_static(Address address);

}  // namespace strictmpi::checks
