#include "runtime/ordering/carriage.h"

#include "runtime/base/immortal.h"
#include "runtime/base/per_peer.h"
#include "runtime/job/job.h"
#include "runtime/progress/letters.h"

namespace strictmpi {
namespace {

struct LastClocks {
  PerPeer<VectorClock> sent{job().self.job};
  PerPeer<VectorClock> received{job().self.job};
};

}  // namespace

[[gnu::noinline]] STRICTMPI_HOT void send_clock_ahead(Peer peer, const VectorClock& clock) {
  VectorClock& last = immortal<LastClocks>().sent[peer];
  if (last.is_copy_of(clock)) return;
  last = clock;
  send_letter(peer, ClockAhead{}, {reinterpret_cast<const char*>(clock.latest().data()), clock.latest().size_bytes()});
}

[[gnu::noinline]] const VectorClock& last_clock_from(Peer sender) {
  return immortal<LastClocks>().received[sender];
}

void on_packet(Peer sender, const ClockAhead& /*clock*/, Bytes data) {
  VectorClock& last = immortal<LastClocks>().received[sender];
  if (is_whole_letter(sender)) {
    last = VectorClock(data);
  } else {
    const std::string letter = take_letter(sender, data);
    last = VectorClock(std::as_bytes(std::span(letter)));
  }
  Strand::is_in_use = true;
}

}  // namespace strictmpi
