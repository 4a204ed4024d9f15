// Finds cycles among the stuck ranks of a wait-for graph. WaitGraph has already proved that the ranks are stuck; a
// cycle only explains why, and separates the ranks at fault from those that merely wait for them.
#pragma once

#include <map>

#include "runtime/base/rank_set.h"

namespace strictmpi::monitor {

// Maps each rank to the ranks that it waits for. Every rank that is waited for must have an entry too.
using Edges = std::map<int, RankSet>;

// Returns the maximal sets of ranks that all wait for each other, directly or indirectly. A rank on no cycle is in no
// set. A component comes before the components that wait for it.
std::vector<RankSet> strongly_connected_components(const Edges& edges);

// Whether the component's ranks wait for no rank outside it.
bool is_closed(const RankSet& component, const Edges& edges);

// Returns a shortest cycle that starts at the component's lowest rank, which is not repeated at the end.
Ranks cycle_in(const RankSet& component, const Edges& edges);

}  // namespace strictmpi::monitor
