// Pairs the job's calls of MPI_Psend_init and MPI_Precv_init. Those calls are local, so only the monitor can tell that
// one has no partner if it is never started.
#pragma once

#include <deque>
#include <map>

#include "monitor/monitor.h"

namespace strictmpi::monitor {

class UnmatchedPartitions {
 public:
  void add(int rank, const protocol::PartitionedInit& init);
  // Reports the calls that are left, if both of their ranks have finalized.
  void report(Monitor& monitor, RankAccess& rank_access) const;

 private:
  // A context, the sender, the receiver and a tag.
  using Route = std::tuple<std::uint64_t, int, int, int>;

  // The calls of one route are all sends or all receives.
  std::map<Route, std::deque<protocol::PartitionedInit>> unmatched_;
};

}  // namespace strictmpi::monitor
