// Turns a snapshot with stuck ranks into a finding (step 5 in hang_detector.h; the wording is in
// errmsgs/findings/deadlock.toml). The wait-for graph decides the id:
//
// - deadlock.synchronizing: there is a cycle, but all ranks are freed if collectives do not synchronize.
// - deadlock.cycle: there is a cycle, and ranks are stuck even then.
// - deadlock.finalized: there is no cycle, and ranks wait for a rank that has called MPI_Finalize.
//
// The message names the cycle (cycles.h), and the locations show each rank's call and what it waits for
// (wait_summary.h).
#pragma once

#include "monitor/hangs/cycles.h"
#include "monitor/hangs/wait_graph.h"
#include "monitor/monitor.h"

namespace strictmpi::monitor {

// Requires that some ranks are stuck.
FindingMaker describe_deadlock(const SharedWaitStates& wait_states);

// Describes a stall of the replay without buffering (monitor/buffering/replay.h), whose ranks each have one wait with
// one alternative.
FindingMaker describe_buffering_cycle(const SharedWaitStates& wait_states);

}  // namespace strictmpi::monitor
