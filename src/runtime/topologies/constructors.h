// The collective constructors of communicators with a Cartesian, graph or distributed graph topology. Arguments that
// must be equal on all ranks are compared in the constructor's consistency round. A constructor returns null to a
// process that the topology has no place for.
#pragma once

#include "runtime/topologies/topology.h"

namespace strictmpi {

Ref<Comm> cart_create(Comm& parent, const Grid& grid, bool may_reorder);
Ref<Comm> cart_sub(Comm& parent, const Counts& kept);
Ref<Comm> graph_create(Comm& parent, const Graph& graph, bool may_reorder);

// The weights are nullopt for MPI_UNWEIGHTED.
using Weights = std::optional<Counts>;

struct WeightedRanks {
  Ranks ranks;
  Weights weights;
};

Ref<Comm> dist_graph_create_adjacent(Comm& parent, const WeightedRanks& sources, const WeightedRanks& destinations,
                                     const Hints& hints, bool may_reorder);
// Each of the `sources` has edges to as many consecutive `destinations` as its degree says.
Ref<Comm> dist_graph_create(Comm& parent, const Ranks& sources, const Counts& degrees,
                            const WeightedRanks& destinations, const Hints& hints, bool may_reorder);

}  // namespace strictmpi
