// mpiexec starts ranks only on its own host. A job that needs other hosts is handed to an installed cluster launcher
// (srun, Hydra or Open MPI's), which starts each rank through `strictmpi run`.
#pragma once

#include "mpiexec/command_line.h"

namespace strictmpi::mpiexec {

// If the job needs other hosts, replaces this process with a cluster launcher. Throws UsageError if none can be run.
void hand_over_if_on_other_hosts(const CommandLine& line);

}  // namespace strictmpi::mpiexec
