// Divides a rank's part of a window into equal blocks, for the checks that keep a value for each piece of the memory.
// A small window has a block for each integer, and a larger one has larger blocks.
#pragma once

#include <algorithm>
#include <bit>

#include "runtime/protocol/strided_interval.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {

class WindowBlocks {
 public:
  explicit WindowBlocks(const Window& window) : memory_{window.base, window.base + window.own().size} {
    constexpr Count kUsualBlocks = 1024;
    const auto share = static_cast<Count>(std::bit_ceil<std::uint64_t>(memory_.length() / kUsualBlocks));
    block_bytes_ = std::clamp<Count>(share, sizeof(int), 4096);
  }

  Interval memory() const { return memory_; }
  Count block_bytes() const { return block_bytes_; }
  Count size() const { return (memory_.length() + block_bytes_ - 1) / block_bytes_; }

  Interval block(Count index) const {
    const Address begin = memory_.begin + index * block_bytes_;
    return {begin, std::min(begin + block_bytes_, memory_.end)};
  }

  // Calls `visit` with the index of each block that has any of the bytes.
  void for_each_within(Interval bytes, auto visit) const {
    const Count first = std::max<Count>(bytes.begin - memory_.begin, 0) / block_bytes_;
    const Count end = std::min(bytes.end, memory_.end) - memory_.begin;
    for (Count index = first; index * block_bytes_ < end; ++index) visit(index);
  }

 private:
  Interval memory_;
  Count block_bytes_;
};

}  // namespace strictmpi::checks
