#pragma once

#include "runtime/job/launch.h"

namespace strictmpi {

// Meets the other ranks that a launcher has started, and has a monitor started on each host. The launcher is not
// needed after that. The options of rank 0 become this process's. If anything fails, all ranks exit.
Launch gather_under_launcher(int rank, const std::vector<std::string>& command);

}  // namespace strictmpi
