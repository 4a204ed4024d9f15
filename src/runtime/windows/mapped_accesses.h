// Small atomic operations and gets that the origin carries out itself, in the target's mapped memory. Each leaves a
// record in the target's inbox, as a small put does (small_accesses.h).
//
// A fetch has to learn the vector clocks of the values that it reads, and only the target has those. So the first fetch
// is a message, after which later ones can be direct in one of two ways:
// - If the target knows who wrote each value, its reply says where the origin now knows all those clocks (KnownValues).
//   That holds until another rank or the target changes the window.
// - Otherwise a fetch learns the target's whole clock, which the target then publishes (clocks/published_clock.h).
#pragma once

#include "runtime/windows/protocol.h"

namespace strictmpi {

inline constexpr Count kLargestMappedAccess = 1 << 10;

struct MappedAccess {
  AccessFragment fragment;
  Segment segment;
  // The origin's clock at the call.
  const VectorClock& clock;
  // The operands are laid out as after an AccessFragment.
  const std::byte* operands;
  // Gets the previous contents.
  std::byte* fetched;
};

// Returns the clock that the origin learns from what it has fetched, or nullopt if the access has to be sent as usual.
std::optional<VectorClock> try_mapped_access(Window& window, int rank, const MappedAccess& access);

// The target calls this function before a value in its windows gets another clock, unless an origin has stored it.
void note_value_change();
std::uint64_t count_value_changes(const RankSlot& target);

}  // namespace strictmpi
