#pragma once

#include "runtime/datatypes/checked.h"

namespace strictmpi::checks {

enum class Use : std::uint8_t { kRead, kWrite };

// The memory from the start of `wanted` on, or before it, that can be used so without a gap. It is empty if that first
// byte cannot. A good answer can be stale, but one that lacks any of `wanted` is not.
Interval usable_memory(Interval wanted, Use use);

// False where the address is sure to lie in no module's data.
bool may_be_static(Address address);

}  // namespace strictmpi::checks
