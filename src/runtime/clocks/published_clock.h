// A rank can keep a copy of its vector clock in shared memory, so that other ranks learn it without a message when they
// fetch from its windows. Ranks that store in those windows add their own clocks, which the owner would learn before it
// answered a message.
//
// Each change of the clock then costs a copy. So the owner starts when it is asked, and stops when nobody fetches.
#pragma once

#include <absl/functional/function_ref.h>

#include <optional>

#include "runtime/clocks/vector_clock.h"
#include "runtime/transport/job_memory.h"

namespace strictmpi {

// The owner's side. Only mark_outdated() may be called without the library's lock.
class ClockPublisher {
 public:
  // Publishes and returns the result of `share`. That has to include the clocks of all the stores that other ranks have
  // made so far, and no store may be under way.
  VectorClock publish(PublishedClock& place, absl::FunctionRef<VectorClock()> share);
  void stop();
  void note_fetch() { changes_left_ = kMostChangesWithoutFetch; }

  bool is_publishing() const { return place_ != nullptr; }
  // Called with the owner's clock whenever it has grown.
  STRICTMPI_RARE void update(const VectorClock& clock);

  // The owner has had an event that is not in its clock yet. Nobody reads the clock until the next publish().
  void mark_outdated() {
    if (PublishedClock* const place = place_; unlikely(place)) ++place->events;
  }
  // The count changes whenever another rank learns something new from the clock.
  std::uint64_t count_reads() const {
    const PublishedClock* const place = place_;
    return unlikely(place) ? place->reads.load() : 0;
  }

  static constexpr int kMostChangesWithoutFetch = 256;

 private:
  std::atomic<PublishedClock*> place_ = nullptr;
  int changes_left_ = 0;
};

// Called by another rank before it stores in the owner's windows.
void add_to_published(PublishedClock& published, const VectorClock& clock);

// Another rank's copy of a published clock.
class PublishedClockReader {
 public:
  // Called after the load whose writer is to be learnt. Returns nullopt if the owner has to be asked.
  std::optional<VectorClock> read(PublishedClock& published);

 private:
  VectorClock clock_;
  std::uint64_t version_ = 0;
};

}  // namespace strictmpi
