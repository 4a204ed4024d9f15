#pragma once

#include <string>
#include <vector>

#include "runtime/objects/info.h"

namespace strictmpi {

// MPI_INFO_ENV.
Info& info_env();

// The hints that tell a program how it was started.
Hints describe_environment(const std::vector<std::string>& command);

std::string host_name();
int usable_cores();
// The most of so many ranks that share one core.
int crowding_of(int ranks);
std::string library_version();

// Seconds on a clock that all ranks of a host share.
double wall_time();
double wall_tick();

}  // namespace strictmpi
