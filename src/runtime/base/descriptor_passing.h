// Passes a number, and optionally a file descriptor (SCM_RIGHTS), over a Unix socket that preserves message boundaries.
#pragma once

#include <optional>

#include "runtime/base/descriptor.h"

namespace strictmpi {

struct PassedDescriptor {
  int number = 0;
  // The descriptor is empty if none was sent, or if the receiver has reached its limit on open files.
  Descriptor descriptor;
};

bool send_descriptor(int socket, int number, int descriptor = -1);
// Returns nullopt once the other end has closed.
std::optional<PassedDescriptor> receive_descriptor(int socket);

}  // namespace strictmpi
