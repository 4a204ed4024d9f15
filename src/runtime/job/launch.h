#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/base/descriptor.h"

namespace strictmpi {

// A rank's place in its job, and its ways to the monitor.
struct Launch {
  int rank;
  int appnum;
  int memory_descriptor;
  int monitor_descriptor;
};

// What a parent of ours has handed this process: mpiexec, or `strictmpi run`.
const std::optional<Launch>& launch();
// The same, or else what the process has got by joining the job of a cluster's launcher, which it does on the first
// call. None for a program that was started by itself.
const std::optional<Launch>& membership();

// For when the library is loaded.
void prepare_launch();

// From now on, a program that this one starts is no rank of the job. Until then, it can take this one's place.
void claim_launch();

// Its rank in MPI_COMM_WORLD, unless it was spawned: those count on from there.
int job_rank();

// The program and its arguments.
std::vector<std::string> command_line();

}  // namespace strictmpi
