#include "runtime/progress/clock_piggybacking.h"

#include "runtime/base/no_destructor.h"
#include "runtime/base/per_peer.h"
#include "runtime/progress/fragmentation.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

struct LastClocks {
  PerPeer<VectorClock> sent{job().self.job};
  PerPeer<VectorClock> received{job().self.job};
};

LastClocks& last_clocks(ClockKind kind) {
  return singleton<std::array<LastClocks, 2>>()[static_cast<std::size_t>(kind)];
}

}  // namespace

[[gnu::noinline]] STRICTMPI_HOT void send_clock_if_changed(Peer peer, ClockKind kind, const VectorClock& clock) {
  if (kind == ClockKind::kReleases) {
    if (!is_in_own_job(peer)) return;
    are_releases_in_use = true;
  }
  VectorClock& last = last_clocks(kind).sent[peer];
  if (last.is_copy_of(clock)) return;
  last = clock;
  send_fragmented(peer, PiggybackedClock{kind}, clock.latest().bytes());
}

[[gnu::noinline]] const VectorClock& last_clock_from(Peer sender, ClockKind kind) {
  return last_clocks(kind).received[sender];
}

void on_packet(Peer sender, const PiggybackedClock& clock, Bytes data) {
  VectorClock& last = last_clocks(clock.kind).received[sender];
  if (is_unfragmented(sender)) {
    last = VectorClock(data);
  } else {
    const std::string reassembled = take_reassembled(sender, data);
    last = VectorClock(std::as_bytes(std::span(reassembled)));
  }
  (clock.kind == ClockKind::kReleases ? are_releases_in_use : LogicalThread::is_in_use) = true;
}

}  // namespace strictmpi
