// The sender of a rendezvous message can copy the data to a staging area in shared memory, from which the receiver
// copies it out. While the data fits the processor's cache, those two copies take less time than the kernel's one, and
// the checksums of pending buffers can share their passes over the memory. Staging decides only how fast a message
// travels.
#pragma once

#include <absl/functional/function_ref.h>

#include "runtime/base/types.h"

namespace strictmpi {

// Where a staged copy lies: the offset of its area in the job's memory, and its own in that area.
struct StagedData {
  explicit operator bool() const { return area != 0; }

  Count area = 0;
  Count offset = 0;
};

// Has `fill` copy the `bytes` at `source` to the room that it is given. Returns nothing, without calling it, if there
// is no room or staging would not pay.
StagedData stage(Address source, Count bytes, absl::FunctionRef<void(std::byte* room)> fill);
void unstage(StagedData data);
// Gives the area's pages back, unless a message still needs them. The job's memory can outlive this rank.
void discard_staging_area();

// For the receiver. Returns null if there is no staged copy, or its area cannot be mapped.
const std::byte* find_staged(StagedData data);

}  // namespace strictmpi
