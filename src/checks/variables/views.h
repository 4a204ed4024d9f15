// Compares a datatype with the types that the source gives to a buffer on its way to the call: those of containers,
// members, arrays and pointers, wherever the memory lies. One view that agrees clears the call.
#pragma once

#include "checks/common/name.h"
#include "runtime/datatypes/buffer.h"
#include "runtime/errors/problem.h"

namespace strictmpi::checks {

// `pointer` is the argument, of which the buffer can be one part.
std::optional<Problem> mismatch_with_views(const Buffer& buffer, Address pointer, Name name);

}  // namespace strictmpi::checks
