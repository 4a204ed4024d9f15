// Loads and stores in a shared window race between ranks too. Each is checked by the rank that owns the memory, so an
// access to another rank's part is sent there, with its vector clock.
//
// Ranks can also synchronize through the window itself. So a flag, an atomic operation, a lock or a fetch counts as
// input from outside MPI (happens_before/outside_inputs.h), after which no earlier access of another rank is compared.
#pragma once

#include "checks/races/access.h"
#include "runtime/protocol/strided_interval.h"

namespace strictmpi::checks {

// Whether all the ways in which this rank can synchronize through the window are seen.
bool can_check_loads_and_stores(const Window& window);

void send_to_owner(const Window& window, int owner, const StridedInterval& interval, const WindowAccess& access);
void shared_access_arrived(const Window& window, const SharedAccess& arrived, const VectorClock& clock);

}  // namespace strictmpi::checks
