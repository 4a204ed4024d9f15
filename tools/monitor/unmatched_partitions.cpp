#include "monitor/unmatched_partitions.h"

#include "generated/catalogue.h"

namespace strictmpi::monitor {

void UnmatchedPartitions::add(int rank, const protocol::PartitionedInit& init) {
  const Route route(init.context, init.is_send ? rank : init.peer, init.is_send ? init.peer : rank, init.tag);
  auto& calls = unmatched_[route];
  if (calls.empty() || calls.front().is_send == init.is_send) return calls.push_back(init);
  calls.pop_front();
  if (calls.empty()) unmatched_.erase(route);
}

void UnmatchedPartitions::report(Monitor& monitor, RankAccess& rank_access) const {
  auto has_finalized = [&](int rank) { return rank_access.slot(rank).phase == Phase::kFinalized; };
  for (const auto& [route, calls] : unmatched_) {
    if (!has_finalized(std::get<1>(route)) || !has_finalized(std::get<2>(route))) continue;
    for (const protocol::PartitionedInit& init : calls) {
      const Problem problem =
          problem::PartitionUnmatched{init.peer, init.is_send ? "MPI_Precv_init" : "MPI_Psend_init", init.tag};
      const protocol::Finding finding{wording_of(problem), {init.call}, init.call.ranks, 1};
      monitor.add([finding](Symbolizer& symbolizer) { return symbolizer.symbolize(finding); });
    }
  }
}

}  // namespace strictmpi::monitor
