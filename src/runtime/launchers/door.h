#pragma once

#include <optional>

#include "runtime/base/descriptor.h"
#include "runtime/network/secret.h"

// How the ranks of a host reach its monitor, though none is the other's child: through a socket in the abstract
// namespace, which is open only until they all have.
namespace strictmpi {

struct Caller {
  int rank;
  pid_t process;
};

// None if another rank of this host has opened it. Throws std::system_error.
Descriptor open_door(const Secret& secret);
// None for another user's process.
Descriptor accept_at_door(int door);
// It does not wait. None unless the caller has shown the secret.
std::optional<Caller> identify_caller(int socket, const Secret& secret);
void hand_over_memory(int socket, int memory);

struct Admission {
  Descriptor socket;
  Descriptor memory;
};

// None if the monitor has given up.
std::optional<Admission> enter_by_door(const Secret& secret, int rank);

}  // namespace strictmpi
