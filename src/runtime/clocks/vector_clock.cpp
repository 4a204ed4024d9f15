#include "runtime/clocks/vector_clock.h"

#include <algorithm>
#include <cstring>

namespace strictmpi {
namespace {

bool has_all(std::span<const ClockEpoch> clock, std::span<const ClockEpoch> wanted) {
  auto known = clock.begin();
  return std::ranges::all_of(wanted, [&](ClockEpoch clock_epoch) {
    while (known != clock.end() && known->actor < clock_epoch.actor) ++known;
    return known != clock.end() && known->actor == clock_epoch.actor && known->tick >= clock_epoch.tick;
  });
}

void append_merged(auto& all, std::span<const ClockEpoch> one, std::span<const ClockEpoch> other) {
  auto rest = other.begin();
  for (ClockEpoch clock_epoch : one) {
    while (rest != other.end() && rest->actor < clock_epoch.actor) all.push_back(*rest++);
    if (rest != other.end() && rest->actor == clock_epoch.actor)
      clock_epoch.tick = std::max(clock_epoch.tick, (rest++)->tick);
    all.push_back(clock_epoch);
  }
  while (rest != other.end()) all.push_back(*rest++);
}

}  // namespace

STRICTMPI_HOT VectorClock::VectorClock(Bytes latest) {
  if (latest.empty()) return;
  latest_ = new Shared;
  latest_->clock_epochs.resize(latest.size() / sizeof(ClockEpoch));
  std::memcpy(latest_->clock_epochs.data(), latest.data(), latest.size());
}

bool VectorClock::includes(ClockEpoch clock_epoch) const {
  const auto found = std::ranges::lower_bound(latest(), clock_epoch.actor, {}, &ClockEpoch::actor);
  return clock_epoch.has_happened() && found != latest().end() && found->actor == clock_epoch.actor &&
         found->tick >= clock_epoch.tick;
}

[[gnu::noinline]] bool VectorClock::includes_all_of(const VectorClock& other) const {
  return has_all(latest(), other.latest());
}

[[gnu::noinline]] STRICTMPI_HOT void VectorClock::add(ClockEpoch clock_epoch) {
  if (!clock_epoch.has_happened()) return;
  const auto known = std::ranges::lower_bound(latest(), clock_epoch.actor, {}, &ClockEpoch::actor);
  const bool has_actor = known != latest().end() && known->actor == clock_epoch.actor;
  if (has_actor && known->tick >= clock_epoch.tick) return;
  if (has_actor && !latest_->is_shared()) {
    latest_->clock_epochs[known - latest().begin()] = clock_epoch;
  } else {
    become_merged_with({&clock_epoch, 1});
  }
}

// Where one clock includes the other, its storage is reused. Sharing keeps later comparisons quick, and keeps an
// unchanged clock from being sent again.
[[gnu::noinline]] STRICTMPI_HOT void VectorClock::merge(const VectorClock& other) {
  if (has_all(latest(), other.latest())) return;
  if (has_all(other.latest(), latest())) {
    *this = other;
  } else {
    become_merged_with(other.latest());
  }
}

void VectorClock::become_merged_with(std::span<const ClockEpoch> other) {
  Ref<Shared> merged = new Shared;
  merged->clock_epochs.reserve(std::max(latest().size(), other.size()));
  append_merged(merged->clock_epochs, latest(), other);
  latest_ = std::move(merged);
}

}  // namespace strictmpi
