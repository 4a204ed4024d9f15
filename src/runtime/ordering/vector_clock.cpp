#include "runtime/ordering/vector_clock.h"

#include <algorithm>
#include <cstring>

namespace strictmpi {
namespace {

bool has_all(std::span<const Moment> clock, std::span<const Moment> wanted) {
  auto known = clock.begin();
  return std::ranges::all_of(wanted, [&](Moment moment) {
    while (known != clock.end() && known->actor < moment.actor) ++known;
    return known != clock.end() && known->actor == moment.actor && known->tick >= moment.tick;
  });
}

void append_merged(auto& all, std::span<const Moment> one, std::span<const Moment> other) {
  auto rest = other.begin();
  for (Moment moment : one) {
    while (rest != other.end() && rest->actor < moment.actor) all.push_back(*rest++);
    if (rest != other.end() && rest->actor == moment.actor) moment.tick = std::max(moment.tick, (rest++)->tick);
    all.push_back(moment);
  }
  while (rest != other.end()) all.push_back(*rest++);
}

}  // namespace

STRICTMPI_HOT VectorClock::VectorClock(Bytes latest) {
  if (latest.empty()) return;
  latest_ = new Shared;
  latest_->moments.resize(latest.size() / sizeof(Moment));
  std::memcpy(latest_->moments.data(), latest.data(), latest.size());
}

bool VectorClock::includes(Moment moment) const {
  const auto found = std::ranges::lower_bound(latest(), moment.actor, {}, &Moment::actor);
  return moment.has_happened() && found != latest().end() && found->actor == moment.actor && found->tick >= moment.tick;
}

[[gnu::noinline]] STRICTMPI_HOT void VectorClock::add(Moment moment) {
  if (!moment.has_happened()) return;
  const auto known = std::ranges::lower_bound(latest(), moment.actor, {}, &Moment::actor);
  const bool has_actor = known != latest().end() && known->actor == moment.actor;
  if (has_actor && known->tick >= moment.tick) return;
  if (has_actor && !latest_->is_shared()) {
    latest_->moments[known - latest().begin()] = moment;
  } else {
    become_merged_with({&moment, 1});
  }
}

// Sharing keeps later comparisons quick, and keeps an unchanged clock from being sent again.
[[gnu::noinline]] STRICTMPI_HOT void VectorClock::merge(const VectorClock& other) {
  if (has_all(latest(), other.latest())) return;
  if (has_all(other.latest(), latest())) {
    *this = other;
  } else {
    become_merged_with(other.latest());
  }
}

void VectorClock::become_merged_with(std::span<const Moment> other) {
  Ref<Shared> merged = new Shared;
  merged->moments.reserve(std::max(latest().size(), other.size()));
  append_merged(merged->moments, latest(), other);
  latest_ = std::move(merged);
}

}  // namespace strictmpi
