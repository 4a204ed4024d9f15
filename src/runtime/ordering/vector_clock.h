#pragma once

#include <absl/container/inlined_vector.h>

#include "runtime/base/pooled.h"
#include "runtime/base/ref.h"
#include "runtime/base/types.h"

namespace strictmpi {

// Something whose events follow one another: a lane of a process.
using Actor = std::uint64_t;

inline Actor actor_of(Peer process, std::uint8_t lane) {
  return std::uint64_t{process.job} << 32 | process.index << 8 | lane;
}

// An event. The default one has not happened.
struct Moment {
  Actor actor = 0;
  Count tick = 0;

  bool has_happened() const { return tick > 0; }
  friend bool operator==(Moment, Moment) = default;
};

// The events that are known to lie in the past. It is a value that is cheap to copy, and free while it is empty.
class VectorClock {
 public:
  VectorClock() = default;
  // From the bytes of another's latest().
  explicit VectorClock(Bytes latest);

  bool empty() const { return !latest_; }
  bool includes(Moment moment) const;
  // One for each actor, in their order.
  std::span<const Moment> latest() const {
    return latest_ ? std::span<const Moment>(latest_->moments) : std::span<const Moment>();
  }
  // A quick test, which can miss that two are equal.
  bool is_copy_of(const VectorClock& other) const { return latest_.get() == other.latest_.get(); }

  void add(const VectorClock& other) {
    if (!other.empty() && !is_copy_of(other)) merge(other);
  }
  void add(Moment moment);

 private:
  struct Shared : RefCounted, Pooled {
    absl::InlinedVector<Moment, 8> moments;
  };

  void merge(const VectorClock& other);
  void become_merged_with(std::span<const Moment> other);

  Ref<Shared> latest_;
};

}  // namespace strictmpi
