// Traces a pointer argument of a call in C or C++ back through one function: through conditions, casts to untyped
// pointers, pointer arithmetic and the function's pointer variables.
#pragma once

#include "monitor/debug_info/calling_function.h"

namespace strictmpi::monitor {

// Returns no source if the function's statement does not plainly make the call.
std::vector<protocol::Source> trace_c_argument(const CallingFunction& function,
                                               const protocol::TraceArgument& question);

}  // namespace strictmpi::monitor
