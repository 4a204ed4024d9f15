// Numbers the program's messages between each pair of ranks, so that the call histories of the two ranks can refer to
// the same message.
#pragma once

#include "runtime/base/no_destructor.h"
#include "runtime/base/per_peer.h"
#include "runtime/calls/history.h"
#include "runtime/state/job.h"

namespace strictmpi {

// Returns the next number. The sender calls this function as each message leaves, and the receiver as it arrives.
inline MessageEnd number_message(Peer peer, bool is_sent) {
  struct Counts {
    std::uint32_t sent = 0;
    std::uint32_t arrived = 0;
  };
  struct AllCounts {
    PerPeer<Counts> by_peer{job().self.job};
  };
  Counts& counts = singleton<AllCounts>().by_peer[peer];
  return {static_cast<int>(peer.index), is_sent ? ++counts.sent : ++counts.arrived, is_sent};
}

}  // namespace strictmpi
