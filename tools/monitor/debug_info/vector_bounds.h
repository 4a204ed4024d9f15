// Tells a rank how to read the first and the past-the-end pointer of a std::vector, where those can be trusted.
#pragma once

#include "monitor/debug_info/c_objects.h"
#include "monitor/debug_info/calling_function.h"

namespace strictmpi::monitor {

// Gives the source the vector's bounds, or else the question for the caller that has passed the vector by reference.
// `element` must have the place of its vector. `earlier_code` is the function's source before its call.
void trace_vector(const CObject& element, CTokens earlier_code, const CallingFunction& function,
                  protocol::Source& source);

}  // namespace strictmpi::monitor
