// What a program can ask about its environment: how it was started, the library's version and the time.
#pragma once

#include <string>
#include <vector>

#include "runtime/base/host.h"
#include "runtime/objects/info.h"

namespace strictmpi {

// Returns MPI_INFO_ENV.
Info& info_env();

// Returns the hints that describe how the program was started.
Hints describe_environment(const std::vector<std::string>& command);

std::string library_version();

// Returns seconds on a clock that all ranks of a host share.
double wall_time();
double wall_tick();

}  // namespace strictmpi
