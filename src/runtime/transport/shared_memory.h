#pragma once

#include <memory>

#include "runtime/transport/job_memory.h"
#include "runtime/transport/transport.h"

namespace strictmpi {

void ring_bell(RankSlot& slot);
void ring_service_bell(RankSlot& slot);

// The transport between ranks on one host. With `single_copy`, it reads large messages straight from the sender.
std::unique_ptr<Transport> make_shared_memory_transport(const JobMemory& memory, std::uint32_t own_index,
                                                        bool single_copy);

}  // namespace strictmpi
