#pragma once

#include <memory>

#include "runtime/transport/job_memory.h"
#include "runtime/transport/transport.h"

namespace strictmpi {

// The transport of a job that spans hosts: `on_host` where that reaches, and otherwise the network. It leaves the
// rank's address in its slot, and calls `on_broken` for a rank to which packets have been lost.
// Throws std::runtime_error.
std::unique_ptr<Transport> make_cluster_transport(const JobMemory& memory, int own_index,
                                                  std::unique_ptr<Transport> on_host, void (*on_broken)(int rank));

}  // namespace strictmpi
