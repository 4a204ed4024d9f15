#pragma once

#include <string>
#include <vector>

#include "runtime/base/descriptor.h"

namespace strictmpi {

// Where a monitor that a rank has started finds the first descriptor that it is handed; the others follow. Its standard
// input is the socket to that rank, and it inherits nothing else but the rank's output.
inline constexpr int kHandedDescriptor = 3;

// Starts a program of libexec/strictmpi for the job's `command`, and returns the socket to it. If it says why it
// cannot work, MonitorRefused is thrown; otherwise std::system_error.
Descriptor start_own_monitor(const char* name, const std::vector<std::string>& command, const std::vector<int>& handed);

struct MonitorRefused {
  int status;
};

}  // namespace strictmpi
