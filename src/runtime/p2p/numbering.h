#pragma once

#include "runtime/base/immortal.h"
#include "runtime/base/per_peer.h"
#include "runtime/calls/history.h"
#include "runtime/job/job.h"

namespace strictmpi {

// For each of the program's messages, as it leaves and as it arrives.
inline MessageEnd number_message(Peer peer, bool is_sent) {
  struct Counts {
    std::uint32_t sent = 0;
    std::uint32_t arrived = 0;
  };
  struct AllCounts {
    PerPeer<Counts> by_peer{job().self.job};
  };
  Counts& counts = immortal<AllCounts>().by_peer[peer];
  return {static_cast<int>(peer.index), is_sent ? ++counts.sent : ++counts.arrived, is_sent};
}

}  // namespace strictmpi
