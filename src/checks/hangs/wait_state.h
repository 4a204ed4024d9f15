// Builds the wait state that a rank sends to the monitor for deadlock detection: its edges in the wait-for graph, its
// packet counts with each peer, the collectives that it has started and the RMA locks that it holds.
#pragma once

#include "runtime/progress/wait.h"
#include "runtime/protocol/wait_state.h"

namespace strictmpi::checks {

// kWithCalls adds the calls and unmatched messages that a report shows.
enum class Detail { kBare, kWithCalls };

protocol::Wait describe_wait(const Wait& wait, Detail detail);
protocol::WaitState describe_wait_state(Detail detail);

// See protocol::WaitState::version.
std::uint64_t current_wait_version();

}  // namespace strictmpi::checks
