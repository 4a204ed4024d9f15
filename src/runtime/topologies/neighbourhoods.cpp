#include "runtime/topologies/neighbourhoods.h"

#include <algorithm>

namespace strictmpi {

Flow flow_with(const Neighbours& neighbours, const Buffer& for_each) {
  Flow flow({}, for_each);
  flow.edges = neighbours.edges;
  return flow;
}

Flow flow_with(const Neighbours& neighbours, const Buffers& blocks) {
  Flow flow;
  flow.edges = neighbours.edges;
  for (const int block : neighbours.blocks) flow.by_index.push_back(blocks.by_rank[block]);
  return flow;
}

CollectiveArguments neighbourhood_arguments(Comm& comm, Flow sent, Flow received) {
  RankRange sources;
  if (!received.edges.empty()) {
    const auto [lowest, highest] = std::ranges::minmax(received.edges, {}, &Edge::peer);
    sources = {lowest.peer, highest.peer + 1};
  }
  return {.comm = comm, .sent = std::move(sent), .received = std::move(received), .essential = sources};
}

}  // namespace strictmpi
