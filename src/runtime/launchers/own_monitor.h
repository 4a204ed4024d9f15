// Lets a rank start a monitor itself, when mpiexec is not there to be one. The monitor's standard input is its socket
// to that rank. Apart from the descriptors that are handed to it, it inherits only the rank's output.
#pragma once

#include <string>
#include <vector>

#include "runtime/base/descriptor.h"

namespace strictmpi {

// The number under which the monitor finds the first descriptor that is handed to it. The others follow.
inline constexpr int kHandedDescriptor = 3;

// Starts the program `name` in libexec/strictmpi for the job's `command`, and returns the socket to it. Throws
// MonitorRefused if the monitor has printed why it cannot work, and std::system_error for other failures.
Descriptor start_own_monitor(const char* name, const std::vector<std::string>& command, const std::vector<int>& handed);

struct MonitorRefused {
  int status;
};

}  // namespace strictmpi
