#include "monitor/choices/choice_collector.h"

namespace strictmpi::monitor {

protocol::ChoiceLog ChoiceCollector::take(int rank) {
  using protocol::ChoiceRing;
  const Count offset = memory_.slot(rank).choice_ring;
  if (offset == 0) return {};
  Mapping& mapping = rings_[rank];
  if (!mapping) mapping = memory_.map(offset, sizeof(ChoiceRing));
  auto& ring = *reinterpret_cast<ChoiceRing*>(mapping.get());

  const Count begin = ring.taken % ChoiceRing::kCapacity;
  const Count count = std::clamp(ring.written - ring.taken, Count{0}, ChoiceRing::kCapacity);
  const Count before_wrap = std::min(count, ChoiceRing::kCapacity - begin);
  protocol::ChoiceLog log{protocol::bytes_of(std::span(ring.choices).subspan(begin, before_wrap))};
  log.choices += protocol::bytes_of(std::span(ring.choices).first(count - before_wrap));
  ring.taken += count;
  return log;
}

}  // namespace strictmpi::monitor
