#pragma once

#include <string>
#include <vector>

#include "runtime/base/descriptor.h"

namespace strictmpi {

// Where a monitor that a rank has started finds what it is handed. Its standard input is the socket to that rank.
inline constexpr int kHandedDescriptor = 3;

// Starts a program of libexec/strictmpi for the job's `command`, and returns the socket to it. If it says why it
// cannot work, MonitorRefused is thrown; otherwise std::system_error.
Descriptor start_own_monitor(const char* name, const std::vector<std::string>& command, int handed);

struct MonitorRefused {
  int status;
};

}  // namespace strictmpi
