#include "runtime/clocks/published_clock.h"

#include "runtime/base/spin_lock.h"

namespace strictmpi {
namespace {

VectorClock contents_of(const PublishedClock& published) {
  return VectorClock(std::as_bytes(std::span(published.epochs, published.bytes)));
}

// Returns false if the result does not fit.
bool try_to_join(PublishedClock& published, const VectorClock& clock) {
  const ScopedSpinLock lock(&published.is_locked);
  VectorClock joined = contents_of(published);
  if (joined.includes(clock)) return true;
  joined.add(clock);
  const VectorClock::Latest latest = joined.latest();
  if (latest.size_bytes() > sizeof published.epochs) return false;
  published.bytes = latest.bytes().copy(published.epochs, sizeof published.epochs);
  ++published.version;
  return true;
}

}  // namespace

VectorClock ClockPublisher::publish(PublishedClock& place, absl::FunctionRef<VectorClock()> share) {
  note_fetch();
  place_ = &place;
  // Another thread can have an event at any time, so the count is read before the clock.
  const std::uint64_t events = place.events;
  VectorClock clock = share();
  if (try_to_join(place, clock)) {
    place.events_in_clock = events;
    place.is_kept = true;
  } else {
    stop();
  }
  return clock;
}

void ClockPublisher::stop() {
  if (PublishedClock* const place = place_.exchange(nullptr)) place->is_kept = false;
}

void ClockPublisher::update(const VectorClock& clock) {
  if (--changes_left_ < 0 || !try_to_join(*place_, clock)) stop();
}

void add_to_published(PublishedClock& published, const VectorClock& clock) {
  if (published.is_kept && !try_to_join(published, clock)) published.is_kept = false;
}

std::optional<VectorClock> PublishedClockReader::read(PublishedClock& published) {
  if (!published.is_kept || published.events_in_clock != published.events) return std::nullopt;
  if (version_ != published.version) {
    const ScopedSpinLock lock(&published.is_locked);
    ++published.reads;
    clock_ = contents_of(published);
    version_ = published.version;
  }
  return clock_;
}

}  // namespace strictmpi
