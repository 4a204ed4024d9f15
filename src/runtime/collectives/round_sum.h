// The value that a consistency round reduces: the sum of the fingerprints, the piggybacked payload and the joined
// vector clocks of a contiguous range of ranks.
#pragma once

#include <absl/container/inlined_vector.h>

#include "runtime/clocks/vector_clock.h"
#include "runtime/collectives/arguments.h"

namespace strictmpi {

struct RoundClocks {
  void add(const RoundClocks& other) {
    happens_before.add(other.happens_before);
    releases.add(other.releases);
  }

  VectorClock happens_before;
  VectorClock releases;
};

struct RoundSum {
  // Adds the sum of the adjacent range, whose ranks are the lower ones if `are_lower`. The ranks are not yet known to
  // agree, so `their_payload` can be anything; what results from mismatched payloads is never delivered.
  void add(std::uint64_t their_fingerprint_sum, Bytes their_payload, const RoundClocks& their_clocks, bool are_lower,
           const CollectiveArguments& arguments);
  void set_payload(Bytes bytes);

  std::uint64_t fingerprint_sum = 0;
  absl::InlinedVector<std::byte, 32> payload = {};
  RoundClocks clocks = {};
};

// Adds the sums of all ranks into the first. The order is that of a butterfly, so that a reduction has the same bits
// whether or not one rank collects.
void add_up(std::span<RoundSum* const> by_rank, const CollectiveArguments& arguments);

}  // namespace strictmpi
