// Computes which memory a buffer covers, and whether two buffers overlap. A run is a contiguous range of a buffer's
// bytes. Unless noted otherwise, the buffers passed to these functions must not be empty.
#pragma once

#include "runtime/datatypes/buffer.h"
#include "runtime/protocol/strided_interval.h"

namespace strictmpi::checks {

// The smallest interval that contains all of the buffer's data.
inline Interval hull_of(const Buffer& buffer) {
  return buffer.layout->data(buffer.count).shifted(buffer.address);
}

inline bool encloses(Interval outer, Interval inner) {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}

// The address of the first byte that would be sent.
inline Address first_byte_of(const Buffer& buffer) {
  return buffer.address + buffer.layout->first_offset();
}

void for_each_interval_with_gaps(const Buffer& buffer, absl::FunctionRef<void(const StridedInterval&)> take);

// Calls `take` with a few strided intervals that cover the buffer. The intervals may cover other bytes too.
void for_each_interval(const Buffer& buffer, auto take) {
  if (buffer.is_contiguous()) return take(StridedInterval{first_byte_of(buffer), buffer.bytes()});
  for_each_interval_with_gaps(buffer, take);
}

// Returns a byte that both buffers cover, if any. The answer is exact for the first kMaxOverlapRuns runs of each.
std::optional<Address> shared_byte(const Buffer& one, const Buffer& other);

// Returns how many bytes of the buffer's packed data come before the first byte that lies outside `memory`.
Count bytes_within(const Buffer& buffer, Interval memory);

// Merges consecutive parts that have the same layout into one buffer. Empty parts are allowed, and are left out.
std::vector<Buffer> joined_parts(std::span<const Buffer> parts);

}  // namespace strictmpi::checks
