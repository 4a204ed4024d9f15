#include "runtime/ordering/carriage.h"

#include <absl/container/flat_hash_map.h>

#include "runtime/base/immortal.h"
#include "runtime/progress/letters.h"

namespace strictmpi {
namespace {

struct LastClocks {
  absl::flat_hash_map<Peer, VectorClock> sent;
  absl::flat_hash_map<Peer, VectorClock> received;
};

}  // namespace

[[gnu::noinline]] void send_clock_ahead(Peer peer, const VectorClock& clock) {
  VectorClock& last = immortal<LastClocks>().sent[peer];
  if (last.is_copy_of(clock)) return;
  last = clock;
  send_letter(peer, ClockAhead{}, {reinterpret_cast<const char*>(clock.latest().data()), clock.latest().size_bytes()});
}

[[gnu::noinline]] const VectorClock& last_clock_from(Peer sender) {
  return immortal<LastClocks>().received[sender];
}

void on_packet(Peer sender, const ClockAhead& /*clock*/, Bytes data) {
  const std::string letter = take_letter(sender, data);
  VectorClock::Moments latest(letter.size() / sizeof(Moment));
  letter.copy(reinterpret_cast<char*>(latest.data()), letter.size());
  immortal<LastClocks>().received[sender] = VectorClock(std::move(latest));
  Strand::is_in_use = true;
}

}  // namespace strictmpi
