// How the ranks on a host connect to its monitor, which is not their parent: through a socket in the abstract
// namespace, which is open only until all have connected. A rank sends the job's secret, and receives the descriptor of
// the shared memory.
#pragma once

#include <optional>

#include "runtime/base/descriptor.h"
#include "runtime/base/secret.h"

namespace strictmpi {

struct Caller {
  int rank;
  pid_t process;
};

// Returns the listener, or an empty descriptor if another rank on this host has opened it. Containers can share the
// abstract namespace and yet count as different hosts, so `host` tells them apart. Throws std::system_error.
Descriptor open_bootstrap_socket(const Secret& secret, const std::string& host);
// Reads a rank's handshake without blocking. Returns nullopt unless the rank has sent the secret.
std::optional<Caller> authenticate_rank(int socket, const Secret& secret);
void hand_over_memory(int socket, int memory);

struct MonitorConnection {
  Descriptor socket;
  Descriptor memory;
};

// Returns nullopt if the monitor has given up.
std::optional<MonitorConnection> connect_to_bootstrap_socket(const Secret& secret, const std::string& host, int rank);

}  // namespace strictmpi
