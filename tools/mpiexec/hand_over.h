#pragma once

#include "mpiexec/command_line.h"

namespace strictmpi::mpiexec {

// If the job needs other hosts, this process becomes an installed launcher that starts it there. Throws UsageError.
void hand_over_if_on_other_hosts(const CommandLine& line);

}  // namespace strictmpi::mpiexec
