// The neighbourhood collectives, which are all one direct exchange along the edges of the communicator's topology.
#pragma once

#include "runtime/collectives/patterns.h"
#include "runtime/topologies/topology.h"

namespace strictmpi {

// Returns the data that is exchanged with the neighbours: the same buffer for all of them, or a block for each.
Flow flow_with(const Neighbours& neighbours, const Buffer& for_each);
Flow flow_with(const Neighbours& neighbours, const Buffers& blocks);

CollectiveArguments neighbourhood_arguments(Comm& comm, Flow sent, Flow received);

Ref<Schedule> neighbour_exchange(const auto& sent, const Buffers& received, Comm& comm,
                                 std::shared_ptr<const ComparedArguments> claim = nullptr) {
  const Topology& topology = *comm.topology;
  CollectiveArguments arguments =
      neighbourhood_arguments(comm, flow_with(topology.destinations, sent), flow_with(topology.sources, received));
  arguments.claim = std::move(claim);
  auto schedule = make_ref<Schedule>(std::move(arguments));
  add_direct_exchange(*schedule);
  return schedule;
}

}  // namespace strictmpi
