// An overlap test for scattered buffers that are too closely interleaved for an IntervalIndex to tell apart.
#pragma once

#include <array>

#include "runtime/base/hash_tables.h"
#include "runtime/datatypes/buffer.h"

namespace strictmpi::checks {

// Counts how many buffers cover each byte. The cost of an operation depends only on the runs of the given buffer,
// however many other buffers lie between those runs.
class ByteCounts {
 public:
  static constexpr Count kLineBytes = 64;

  void add(const Buffer& buffer);
  void remove(const Buffer& buffer);
  // Gives no false negatives. A false positive is possible for a byte that 255 buffers have covered at once.
  bool covers_any_of(const Buffer& buffer) const;

 private:
  using Line = std::array<std::uint8_t, kLineBytes>;

  // The key is a line's address divided by kLineBytes. A line whose counts are all zero is erased.
  HashMap<Address, Line> lines_;
};

}  // namespace strictmpi::checks
