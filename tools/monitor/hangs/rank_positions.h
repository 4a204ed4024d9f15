// Shows where every rank of a job is when no deadlock has been proved: for the watchdog, --timeout, SIGUSR1 and an
// interrupt. Ranks that wait in MPI are described by their wait states, and the others by their current stacks.
#pragma once

#include "monitor/hangs/snapshot.h"
#include "monitor/monitor.h"

namespace strictmpi::monitor {

// Whether to read the stacks of ranks outside MPI, which stops those ranks briefly.
enum class Stacks { kRead, kLeft };

// Any stacks are read during this call. The function that is returned symbolizes them later.
LocationsMaker locate_all_ranks(const SharedWaitStates& answers, const Snapshot& snapshot, RankAccess& rank_access,
                                Stacks stacks);

}  // namespace strictmpi::monitor
