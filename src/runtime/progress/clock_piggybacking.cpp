#include "runtime/progress/clock_piggybacking.h"

#include "runtime/progress/fragmentation.h"

namespace strictmpi {

[[gnu::noinline]] STRICTMPI_HOT void send_clock(Peer peer, ClockKind kind, const VectorClock& clock) {
  if (kind == ClockKind::kReleases) {
    if (!is_in_own_job(peer)) return;
    are_releases_in_use = true;
  }
  last_clocks(peer)[kind].sent = clock;
  send_fragmented(peer, PiggybackedClock{kind}, clock.latest().bytes());
}

void on_packet(Peer sender, const PiggybackedClock& clock, Bytes data) {
  VectorClock& last = last_clocks(sender)[clock.kind].received;
  if (is_unfragmented(sender)) {
    last = VectorClock(data);
  } else {
    const std::string reassembled = take_reassembled(sender, data);
    last = VectorClock(std::as_bytes(std::span(reassembled)));
  }
  (clock.kind == ClockKind::kReleases ? are_releases_in_use : LogicalThread::is_in_use) = true;
}

}  // namespace strictmpi
