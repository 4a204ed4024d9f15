// How a rank gets a new socket to its monitor after the program has closed the first. The rank listens briefly, stores
// the socket's name in its slot and signals the monitor, which connects.
#pragma once

#include <csignal>

#include "runtime/transport/job_memory.h"

namespace strictmpi {

// A process that has no handler for this signal ignores it.
inline constexpr int kReconnectionSignal = SIGURG;

// The rank's side. Returns an empty descriptor if the monitor has exited or refuses.
Descriptor request_reconnection(RankSlot& slot, pid_t monitor);

// The monitor's side, for a slot that holds a request. Returns an empty descriptor if the rank no longer listens.
Descriptor grant_reconnection(RankSlot& slot);

}  // namespace strictmpi
