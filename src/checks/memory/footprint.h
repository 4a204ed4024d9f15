#pragma once

#include "checks/memory/patch.h"
#include "runtime/datatypes/buffer.h"

// The memory that a buffer covers. No buffer here may be empty.
namespace strictmpi::checks {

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

void for_each_patch_with_gaps(const Buffer& buffer, absl::FunctionRef<void(const Patch&)> take);

// A few patches that cover it, and perhaps more.
void for_each_patch(const Buffer& buffer, auto take) {
  if (buffer.is_contiguous()) return take(Patch{first_byte_of(buffer), buffer.bytes()});
  for_each_patch_with_gaps(buffer, take);
}

// A byte that both cover. It is exact as far as their first kMaxOverlapRuns runs go.
std::optional<Address> shared_byte(const Buffer& one, const Buffer& other);

// How much of its packed data comes before the first byte that is outside the memory.
Count bytes_within(const Buffer& buffer, Interval memory);

// Parts that follow one another are elements of one buffer. Empty ones are left out.
std::vector<Buffer> joined_parts(std::span<const Buffer> parts);

}  // namespace strictmpi::checks
