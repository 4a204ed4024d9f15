// The transport between processes on one host. A sender writes each packet into the receiver's inbox, and rings the
// receiver's doorbell, a futex, only if a thread sleeps on it.
#pragma once

#include <memory>

#include "runtime/transport/job_memory.h"
#include "runtime/transport/transport.h"

namespace strictmpi {

// Wakes the rank's threads that wait for packets.
void ring_doorbell(RankSlot& slot);
// Wakes the rank's service thread.
void ring_service_doorbell(RankSlot& slot);

// With `single_copy`, the transport reads rendezvous messages straight from the sender, with process_vm_readv.
std::unique_ptr<Transport> make_shared_memory_transport(const JobMemory& memory, std::uint32_t own_index,
                                                        bool single_copy);

}  // namespace strictmpi
