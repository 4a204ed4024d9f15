// Finds the local variables that hold nothing yet as their function begins, so that a rank can fill them with a
// pattern.
#pragma once

#include "monitor/debug_info/module.h"
#include "monitor/source_files.h"

namespace strictmpi::monitor {

// `offset` is the return address of the hook that the function calls first.
protocol::Variables unset_locals_at(Module& module, Address offset, SourceFiles& sources);

}  // namespace strictmpi::monitor
