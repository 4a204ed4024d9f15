#include "runtime/clocks/vector_clock.h"
#include "runtime/base/no_destructor.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace strictmpi {
namespace {

constexpr std::size_t kSmallestCompressed = 64;

// Returns null if the actor has no epoch.
template <class Epochs>
auto* epoch_of(Epochs& clock_epochs, Actor actor) {
  const auto found = std::ranges::lower_bound(clock_epochs, actor, {}, &ClockEpoch::actor);
  return found != clock_epochs.end() && found->actor == actor ? &*found : nullptr;
}

// Calls `visit` with each actor of either clock, and with its two ticks if it has them.
void for_each_actor(std::span<const ClockEpoch> one, std::span<const ClockEpoch> other, auto visit) {
  auto rest = other.begin();
  for (const ClockEpoch clock_epoch : one) {
    for (; rest != other.end() && rest->actor < clock_epoch.actor; ++rest) visit(rest->actor, std::nullopt, rest->tick);
    const bool is_in_both = rest != other.end() && rest->actor == clock_epoch.actor;
    visit(clock_epoch.actor, clock_epoch.tick, is_in_both ? std::optional((rest++)->tick) : std::nullopt);
  }
  for (; rest != other.end(); ++rest) visit(rest->actor, std::nullopt, rest->tick);
}

using Tick = std::optional<Count>;

bool has_all(std::span<const ClockEpoch> clock, std::span<const ClockEpoch> wanted) {
  auto known = clock.begin();
  return std::ranges::all_of(wanted, [&](ClockEpoch clock_epoch) {
    while (known != clock.end() && known->actor < clock_epoch.actor) ++known;
    return known != clock.end() && known->actor == clock_epoch.actor && known->tick >= clock_epoch.tick;
  });
}

}  // namespace

std::vector<ClockEpoch> VectorClock::Shared::expanded() const {
  std::vector<ClockEpoch> all;
  all.reserve(base->clock_epochs.size() + clock_epochs.size());
  for_each_actor(clock_epochs, base->clock_epochs, [&](Actor actor, Tick own, Tick of_base) {
    if (own != 0) all.push_back({actor, own.value_or(of_base.value_or(0))});
  });
  return all;
}

bool VectorClock::Shared::try_to_rest_on(const Ref<Shared>& other) {
  const std::size_t most_differences = clock_epochs.size() / 8;
  std::vector<ClockEpoch> differences;
  for_each_actor(clock_epochs, other->clock_epochs, [&](Actor actor, Tick own, Tick of_other) {
    if (own != of_other && differences.size() <= most_differences) differences.push_back({actor, own.value_or(0)});
  });
  if (differences.size() > most_differences) return false;
  clock_epochs.assign(differences.begin(), differences.end());
  clock_epochs.shrink_to_fit();
  base = other;
  return true;
}

void VectorClock::compress() {
  // The bases are in the order of their last use.
  auto& bases = singleton<std::array<Ref<Shared>, 4>>();
  auto base =
      std::ranges::find_if(bases, [&](const Ref<Shared>& each) { return each && latest_->try_to_rest_on(each); });
  if (base == bases.end()) *--base = latest_;
  std::rotate(bases.begin(), base, base + 1);
}

STRICTMPI_HOT VectorClock::VectorClock(Bytes latest) {
  if (latest.empty()) return;
  latest_ = new Shared;
  latest_->clock_epochs.resize(latest.size() / sizeof(ClockEpoch));
  std::memcpy(latest_->clock_epochs.data(), latest.data(), latest.size());
  if (latest_->clock_epochs.size() >= kSmallestCompressed) compress();
}

bool VectorClock::includes(ClockEpoch clock_epoch) const {
  if (!latest_ || !clock_epoch.has_happened()) return false;
  const ClockEpoch* known = epoch_of(latest_->clock_epochs, clock_epoch.actor);
  if (known == nullptr && latest_->base) known = epoch_of(latest_->base->clock_epochs, clock_epoch.actor);
  return known != nullptr && known->tick >= clock_epoch.tick;
}

[[gnu::noinline]] bool VectorClock::includes_all_of(const VectorClock& other) const {
  return has_all(latest(), other.latest());
}

[[gnu::noinline]] STRICTMPI_HOT void VectorClock::add(ClockEpoch clock_epoch) {
  if (!clock_epoch.has_happened() || includes(clock_epoch)) return;
  ClockEpoch* const own =
      latest_ && !latest_->is_shared() ? epoch_of(latest_->clock_epochs, clock_epoch.actor) : nullptr;
  if (own != nullptr) {
    *own = clock_epoch;
  } else {
    become_merged_with({&clock_epoch, 1});
  }
}

// Where one clock includes the other, its storage is reused. Sharing keeps later comparisons quick, and keeps an
// unchanged clock from being sent again.
[[gnu::noinline]] STRICTMPI_HOT void VectorClock::merge(const VectorClock& other) {
  const Latest own = latest();
  const Latest others = other.latest();
  if (has_all(own, others)) return;
  if (has_all(others, own)) {
    *this = other;
  } else {
    become_merged_with(others);
  }
}

void VectorClock::become_merged_with(std::span<const ClockEpoch> other) {
  Ref<Shared> merged = new Shared;
  const Latest own = latest();
  merged->clock_epochs.reserve(std::max(own.size(), other.size()));
  for_each_actor(own, other, [&](Actor actor, Tick one, Tick another) {
    merged->clock_epochs.push_back({actor, std::max(one.value_or(0), another.value_or(0))});
  });
  latest_ = std::move(merged);
  if (latest_->clock_epochs.size() >= kSmallestCompressed) compress();
}

}  // namespace strictmpi
