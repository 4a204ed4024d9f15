// Validates the arguments of the Cartesian and graph topology functions, and of the neighbourhood collectives.
#pragma once

#include "checks/common/name.h"
#include "runtime/topologies/topology.h"

namespace strictmpi::checks {

// TopologyKind::kNone accepts any kind of topology.
Comm& with_topology(Comm& comm, TopologyKind kind, Name name);

void has_nodes(const Comm& comm, Count nodes);
void can_be_balanced(Count nodes, const Counts& sizes);
void shifts_somewhere(Count displacement);
Counts coordinates(Counts values, const Grid& grid, Name name);

// graph_ends() and graph_edges() validate the `index` and `edges` arrays of MPI_Graph_create.
Counts graph_ends(Counts ends, Name name);
Ranks graph_edges(Ranks edges, Count nodes, Name name);

// Empties the blocks for MPI_PROC_NULL neighbours, which are never used and so can lie anywhere.
Buffers used_blocks(Buffers blocks, const Neighbours& neighbours);

}  // namespace strictmpi::checks
