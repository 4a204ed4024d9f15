// Decides whether a variable may be blamed for a type mismatch, by tracing the call's arguments back to the variable
// through what the monitor has read from the source.
#pragma once

#include "checks/variables/lookup.h"

namespace strictmpi::checks {

// Whether the variable's declared type says what the memory at the address holds, for the current call.
//
// An array can be storage for other types: an arena, a fiber's stack, or a container's inline buffer. So its type
// counts only if the source shows that the call's arguments derive from it, through no pointer to another type.
bool is_declared_type_evidence(const TypedMemory& variable, Address address);

}  // namespace strictmpi::checks
