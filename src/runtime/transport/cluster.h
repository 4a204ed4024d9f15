// The transport of a job that spans hosts: shared memory within a host, and the network between hosts.
#pragma once

#include <memory>

#include "runtime/transport/job_memory.h"
#include "runtime/transport/transport.h"

namespace strictmpi {

using BrokenLinkHandler = void (*)(int rank, const std::string& reason);

// Returns a transport that uses `on_host` for the peers on this host, and the network for all others. The transport
// stores the rank's address in its slot, and calls `on_broken` for a rank to which packets have been lost. Throws
// std::runtime_error.
std::unique_ptr<Transport> make_cluster_transport(const JobMemory& memory, int own_index,
                                                  std::unique_ptr<Transport> on_host, BrokenLinkHandler on_broken);

}  // namespace strictmpi
