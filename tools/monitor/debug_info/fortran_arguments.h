// Traces an actual argument of a call in Fortran to the variable or component that it designates.
#pragma once

#include "monitor/debug_info/calling_function.h"

namespace strictmpi::monitor {

// Returns no source if the function's statement does not plainly make the call.
std::vector<protocol::Source> trace_fortran_argument(const CallingFunction& function,
                                                     const protocol::TraceArgument& question);
// Whether the argument is a constant or an expression of type default integer.
bool is_default_integer_value(const CallingFunction& function, const protocol::TraceArgument& question);

}  // namespace strictmpi::monitor
