// Checks RMA accesses against the declaration of the target's memory. The target looks that up as it makes the window,
// and the origin compares.
#pragma once

#include "checks/memory/mappings.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {

// The current call must be the one that exposes the memory.
MemoryTraits traits_of(Address base, Count bytes);

[[gnu::noinline]] void suits_target_memory(const Window& window, int rank, const Buffer& accessed, Use use);

}  // namespace strictmpi::checks
