// Vector clocks, which represent the happens-before relation between events in different threads and processes. An
// event happens before the current point of a thread if the thread's clock includes the event's epoch.
#pragma once

#include <absl/container/inlined_vector.h>
#include <vector>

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
//
// A rank can hold a clock from each other rank, and in a large job those are mostly alike. So a large clock is stored
// as its differences from a recent one, if they are few.
class VectorClock {
 public:
  // One epoch for each actor, sorted by actor. The view is valid while the clock is unchanged.
  class Latest : public std::span<const ClockEpoch> {
   public:
    explicit Latest(std::span<const ClockEpoch> stored) : span(stored) {}
    explicit Latest(std::vector<ClockEpoch> expanded) : span(expanded), expanded_(std::move(expanded)) {}
    Latest(const Latest&) = delete;

    std::string_view bytes() const { return {reinterpret_cast<const char*>(data()), size_bytes()}; }

   private:
    std::vector<ClockEpoch> expanded_;
  };

  VectorClock() = default;
  VectorClock(const VectorClock&) = default;
  VectorClock(VectorClock&&) = default;
  // A clock is mostly given the value that it already has.
  VectorClock& operator=(const VectorClock& other) {
    if (unlikely(!is_copy_of(other))) latest_ = other.latest_;
    return *this;
  }
  VectorClock& operator=(VectorClock&&) = default;
  // Rebuilds a clock from the bytes of another clock's latest().
  explicit VectorClock(Bytes latest);

  bool empty() const { return !latest_; }
  bool includes(ClockEpoch clock_epoch) const;
  bool includes(const VectorClock& other) const { return other.empty() || is_copy_of(other) || includes_all_of(other); }
  Latest latest() const {
    if (!latest_) return Latest(std::span<const ClockEpoch>());
    return latest_->base ? Latest(latest_->expanded()) : Latest(std::span(latest_->clock_epochs));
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
    STRICTMPI_RARE std::vector<ClockEpoch> expanded() const;
    // Replaces the epochs by their differences from those of `other`, unless there are many.
    bool try_to_rest_on(const Ref<Shared>& other);

    // The base has no base itself. The epochs here replace those of the base, and a tick of zero removes one.
    Ref<Shared> base;
    absl::InlinedVector<ClockEpoch, 8> clock_epochs;
  };

  STRICTMPI_RARE void compress();

  bool includes_all_of(const VectorClock& other) const;
  void merge(const VectorClock& other);
  void become_merged_with(std::span<const ClockEpoch> other);

  Ref<Shared> latest_;
};

}  // namespace strictmpi
