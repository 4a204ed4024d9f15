// A rank can keep a copy of its vector clock in shared memory, so that other ranks learn it without a message when they
// fetch from its windows. Ranks that store in those windows add their own clocks, which the owner would learn before it
// answered a message.
//
// Each change of the clock then costs a copy. So the owner starts when it is asked, and stops when nobody fetches.
#pragma once

#include <optional>

#include "runtime/clocks/vector_clock.h"
#include "runtime/transport/job_memory.h"

namespace strictmpi {

// The owner's side. Only mark_outdated() may be called without the library's lock.
class ClockPublisher {
 public:
  // `clock` has to include those of all the stores that other ranks have made so far, and no store may be under way.
  void start(PublishedClock& place, const VectorClock& clock);
  void stop();
  void note_fetch() { changes_left_ = kMostChangesWithoutFetch; }

  bool is_publishing() const { return place_ != nullptr; }
  // Called with the owner's clock whenever it has grown.
  STRICTMPI_RARE void update(const VectorClock& clock);

  // The owner has had an event that is not in its clock yet.
  void mark_outdated() { set_current(false); }
  void mark_current() { set_current(true); }

  static constexpr int kMostChangesWithoutFetch = 256;

 private:
  void set_current(bool is_current) {
    PublishedClock* const place = place_;
    if (unlikely(place != nullptr) && place->is_current != is_current) place->is_current = is_current;
  }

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
