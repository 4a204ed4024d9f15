// MPI_Comm_spawn, on the side of the parents and of the children. The root asks mpiexec to start the children in the
// same job, and leaves the description of the parents' group for them in the job's memory.
#pragma once

#include "runtime/communicators/comm.h"

namespace strictmpi {

struct Command {
  std::string program;
  std::vector<std::string> arguments;
  Count processes;
  Hints hints;
};

// The commands are significant only at the root. `processes` is set to their total on all ranks, even if the call is
// refused.
Ref<Comm> comm_spawn(const std::vector<Command>& commands, int root, Comm& comm, Count& processes);

// Makes the intercommunicator to the parents, if this process was spawned. MPI_Init calls this function.
void connect_to_parents();

// Returns null if the process was not spawned, or if the program has freed the communicator.
Comm* comm_parent();

}  // namespace strictmpi
