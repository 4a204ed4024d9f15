#include "runtime/ordering/vector_clock.h"

#include <algorithm>

namespace strictmpi {
namespace {

bool has_all(std::span<const Moment> clock, std::span<const Moment> wanted) {
  auto known = clock.begin();
  return std::ranges::all_of(wanted, [&](Moment moment) {
    while (known != clock.end() && known->actor < moment.actor) ++known;
    return known != clock.end() && known->actor == moment.actor && known->tick >= moment.tick;
  });
}

VectorClock::Moments merged(std::span<const Moment> one, std::span<const Moment> other) {
  VectorClock::Moments all(one.size() + other.size());
  auto latest_first = [](Moment first, Moment next) {
    return first.actor != next.actor ? first.actor < next.actor : first.tick > next.tick;
  };
  std::ranges::merge(one, other, all.begin(), latest_first);
  auto same_actor = [](Moment first, Moment next) { return first.actor == next.actor; };
  all.erase(std::unique(all.begin(), all.end(), same_actor), all.end());
  return all;
}

}  // namespace

VectorClock::VectorClock(Moments latest) {
  if (latest.empty()) return;
  latest_ = make_ref<Shared>();
  latest_->moments = std::move(latest);
}

bool VectorClock::includes(Moment moment) const {
  const auto found = std::ranges::lower_bound(latest(), moment.actor, {}, &Moment::actor);
  return moment.has_happened() && found != latest().end() && found->actor == moment.actor && found->tick >= moment.tick;
}

void VectorClock::add(Moment moment) {
  if (moment.has_happened() && !includes(moment)) *this = VectorClock(merged(latest(), {&moment, 1}));
}

// Sharing keeps later comparisons quick, and keeps an unchanged clock from being sent again.
[[gnu::noinline]] void VectorClock::merge(const VectorClock& other) {
  if (has_all(latest(), other.latest())) return;
  *this = has_all(other.latest(), latest()) ? other : VectorClock(merged(latest(), other.latest()));
}

}  // namespace strictmpi
