#pragma once

#include <absl/container/inlined_vector.h>

#include "runtime/collectives/terms.h"
#include "runtime/ordering/vector_clock.h"

namespace strictmpi {

// What a range of ranks has brought to an agreement.
struct Tally {
  // Takes in that of the range next to it. Until the end, its cargo can be anything, and whatever comes of that is
  // never delivered.
  void add(std::uint64_t their_balance, Bytes their_cargo, const VectorClock& their_past, bool are_lower,
           const Terms& terms);

  std::uint64_t balance = 0;
  absl::InlinedVector<std::byte, 32> cargo = {};
  VectorClock past = {};
};

// Adds up those of all ranks into the first, in the order of a butterfly, so that a sum has the same bits either way.
void add_up(std::span<Tally* const> by_rank, const Terms& terms);

}  // namespace strictmpi
