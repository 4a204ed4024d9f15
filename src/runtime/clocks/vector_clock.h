// Vector clocks, which represent the happens-before relation between events in different threads and processes. An
// event happens before the current point of a thread if the thread's clock includes the event's epoch.
#pragma once

#include <absl/container/inlined_vector.h>

#include "runtime/base/pooled.h"
#include "runtime/base/ref.h"
#include "runtime/base/types.h"

namespace strictmpi {

// One component of a vector clock, whose events are totally ordered. An actor is a process and a lane, which is one of
// the tick counters of that process (see logical_thread.h).
using Actor = std::uint64_t;

inline Actor actor_of(Peer process, std::uint8_t lane) {
  return std::uint64_t{process.job} << 32 | process.index << 8 | lane;
}

inline std::uint32_t index_of(Actor actor) {
  return static_cast<std::uint32_t>(actor) >> 8;
}

inline std::uint8_t lane_of(Actor actor) {
  return static_cast<std::uint8_t>(actor);
}

// One event, as an actor and its tick count. A default-constructed epoch stands for an event that has not happened.
struct ClockEpoch {
  Actor actor = 0;
  Count tick = 0;

  bool has_happened() const { return tick > 0; }
  friend bool operator==(ClockEpoch, ClockEpoch) = default;
};

// The latest known epoch of each actor. Copies are cheap, since they share storage until one changes, and an empty
// clock allocates nothing.
class VectorClock {
 public:
  VectorClock() = default;
  // Rebuilds a clock from the bytes of another clock's latest().
  explicit VectorClock(Bytes latest);

  bool empty() const { return !latest_; }
  bool includes(ClockEpoch clock_epoch) const;
  bool includes(const VectorClock& other) const { return other.empty() || is_copy_of(other) || includes_all_of(other); }
  // Returns one epoch for each actor, sorted by actor.
  std::span<const ClockEpoch> latest() const {
    return latest_ ? std::span<const ClockEpoch>(latest_->clock_epochs) : std::span<const ClockEpoch>();
  }
  // Returns whether the two clocks share storage. The test is quick, but can be false for equal clocks.
  bool is_copy_of(const VectorClock& other) const { return latest_.get() == other.latest_.get(); }

  // Joins the clocks, by taking the later epoch of each actor.
  void add(const VectorClock& other) {
    if (!other.empty() && !is_copy_of(other)) merge(other);
  }
  void add(ClockEpoch clock_epoch);

 private:
  struct Shared : RefCounted, Pooled {
    absl::InlinedVector<ClockEpoch, 8> clock_epochs;
  };

  bool includes_all_of(const VectorClock& other) const;
  void merge(const VectorClock& other);
  void become_merged_with(std::span<const ClockEpoch> other);

  Ref<Shared> latest_;
};

}  // namespace strictmpi
