// Prints the lines of --trace. The lines go to the rank's standard error, in order with the program's own output.
#pragma once

#include <string>

#include "runtime/calls/call.h"

namespace strictmpi::checks {

void trace_entry(const Call& call);
void trace_exit(const Call& call, bool has_succeeded, const std::string& result);

}  // namespace strictmpi::checks
