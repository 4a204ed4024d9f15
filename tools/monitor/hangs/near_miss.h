// Finds the likely slip behind a wait that is never met, such as a message that was sent with another tag. The result
// is only a hint in the report (wait_summary.h), and has no part in deciding whether there is a deadlock.
#pragma once

#include <optional>

#include "monitor/hangs/wait_graph.h"

namespace strictmpi::monitor {

struct NearMiss {
  // How the near miss differs from what is awaited.
  std::string description;
  // The call that sent the message. The location is empty for a collective.
  Location sent = {};
};

// For a receive of `rank`, finds an unmatched message that differs in exactly one of tag, communicator, source and
// destination. For a collective, checks whether the lowest awaited rank is in a collective on another communicator.
std::optional<NearMiss> find_near_miss(const WaitStates& wait_states, int rank, const protocol::WaitForEdge& wait_edge,
                                       const RankSet& awaited);

}  // namespace strictmpi::monitor
