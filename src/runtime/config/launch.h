// What a rank inherits from StrictMPI's own launchers: its rank, its socket to the monitor and the job's shared memory.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/base/checked_descriptor.h"

namespace strictmpi {

// A rank's position in its job, and its connections to the monitor.
struct Launch {
  int rank;
  int appnum;
  CheckedDescriptor monitor;
  CheckedDescriptor memory;
  // A process through which the memory can be reopened, if an intermediate program has closed the descriptor.
  pid_t memory_holder;
};

// Returns the value of kLaunchVariable for a rank.
std::string launch_text(const Launch& place);
// Returns the suffix of launch_text() that all ranks of a job share, and that no other job has.
std::string job_marker(const CheckedDescriptor& memory, pid_t memory_holder);

// Returns what mpiexec or `strictmpi run` has passed to this process, or nullopt if neither started it.
const std::optional<Launch>& launch();

// Makes a rank's standard output line-buffered. The library calls this function as it is loaded.
void prepare_launch();

// Makes this process the rank, so that a program which it starts later is not part of the job. Until this call, such a
// program can become the rank instead.
void claim_launch();

// The rank that mpiexec, `strictmpi run` or a cluster's launcher has given this process.
std::optional<int> given_rank();
// This process's rank in the job: its rank in MPI_COMM_WORLD, with spawned processes numbered after those.
int job_rank();

// The program and its arguments.
std::vector<std::string> command_line();

}  // namespace strictmpi
