#include "runtime/replay/choice_writer.h"

#include "runtime/config/timeouts.h"
#include "runtime/state/job.h"
#include "runtime/state/monitor_link.h"

namespace strictmpi {
namespace {

using protocol::ChoiceRing;

constexpr Count kHalfOfRing = ChoiceRing::kCapacity / 2;

}  // namespace

ChoiceWriter::ChoiceWriter() {
  const Count offset = job_memory().allot(sizeof(ChoiceRing));
  mapping_ = job_memory().map(offset, sizeof(ChoiceRing));
  ring_ = reinterpret_cast<ChoiceRing*>(mapping_.get());
  own_slot().choice_ring = offset;
}

void ChoiceWriter::write(const protocol::Choice& choice) {
  ring_->choices[written_ % ChoiceRing::kCapacity] = choice;
  ring_->written.store(++written_, std::memory_order_release);
  // A store that misses the cache would hold up the rank's next message.
  constexpr Count kPrefetchDistance = 16;
  __builtin_prefetch(&ring_->choices[(written_ + kPrefetchDistance) % ChoiceRing::kCapacity], 1);
  if (written_ % kHalfOfRing == 0) make_room();
}

// The monitor empties one half of the ring while the rank fills the other.
STRICTMPI_RARE void ChoiceWriter::make_room() {
  notify_monitor(protocol::ChoiceLog{});
  while (ring_->taken < written_ - kHalfOfRing) sleep_for(timeout::kPublishing);
}

}  // namespace strictmpi
