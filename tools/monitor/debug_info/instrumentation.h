// Tells whether all of a module's own functions were built with -fsanitize=mpi, from the flags that are recorded in the
// debug information. An executable can have objects and static libraries in it that were not.
#pragma once

#include "monitor/debug_info/module.h"

namespace strictmpi::monitor {

bool is_wholly_instrumented(Module& module);

}  // namespace strictmpi::monitor
