// Gathers and scatters between a root and a group that it is not in. In a large group, small parts are relayed along a
// binomial tree, so no rank handles more than a logarithmic number of messages for them. Only a part's own rank and the
// root know its size, so the tree carries a slot of one size for each rank. A part that does not fit goes directly.
//
// A schedule that uses these functions needs a fallback plan, in which they send every part directly.
#pragma once

#include "runtime/collectives/schedule.h"

namespace strictmpi {

// With larger parts, passing them on costs more than it saves in messages.
inline constexpr Count kLargestRelayedPart = 256;

// Scratch memory for parts that are passed on together.
class Slots {
 public:
  Slots(Schedule& schedule, int count, Count slot_bytes);

  const Buffer& all() const { return all_; }
  Buffer range(int first, int count) const { return all_.slice(first * slot_bytes_, count * slot_bytes_); }
  // Each of these two functions appends a step.
  void pack(const Buffer& part, int slot) const { schedule_.copy(part, range(slot, 1)); }
  void unpack(int slot, const Buffer& part) const { schedule_.copy(range(slot, 1).slice(0, part.bytes()), part); }

 private:
  Schedule& schedule_;
  Count slot_bytes_;
  Buffer all_;
};

// The two sides of a gather. `parts` has one buffer for each rank of `group`.
void add_gather_to_root(Schedule& schedule, const Buffer& own, RankRange group, int root);
void add_gather_from_group(Schedule& schedule, std::span<const Buffer> parts, RankRange group);

// The two sides of a scatter.
void add_scatter_to_group(Schedule& schedule, std::span<const Buffer> parts, RankRange group);
void add_scatter_from_root(Schedule& schedule, const Buffer& own, RankRange group, int root);

}  // namespace strictmpi
