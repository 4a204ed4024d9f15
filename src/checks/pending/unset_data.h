// With --uninitialized, finds elements that a call reads although the program has never written them. New heap blocks
// and local variables are filled with a pattern, and an element that still holds it is unset. Pages that the
// program has never touched are not filled; the kernel knows which those are.
#pragma once

#include "checks/common/name.h"
#include "runtime/datatypes/buffer.h"

namespace strictmpi::checks {

// `call` is the one that has passed the buffer.
void report_if_unset(const Buffer& buffer, Name name, const Call& call);

}  // namespace strictmpi::checks
