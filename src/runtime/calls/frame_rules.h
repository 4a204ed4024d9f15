#pragma once

#include "runtime/base/types.h"

// libunwind reads a function's unwind table anew for each frame, which takes a microsecond, and a large program has
// tens of thousands of stacks. But they are made of far fewer return addresses, and what the table says of one never
// changes.
namespace strictmpi {

// How to get from a frame to that of its caller.
struct FrameRule {
  enum class Kind : std::uint16_t {
    // Only libunwind can: for a signal's frame, one that realigns its stack, or another processor's.
    kIrregular,
    kUnknownCode,
    kOutermost,
    // The top of the frame, where the caller's stack pointer was, is at a fixed distance from that register.
    kFromStackPointer,
    kFromFramePointer,
  };

  Kind kind = Kind::kIrregular;
  // How far below the top the caller's frame pointer is saved. Zero if it is still in the register.
  std::uint16_t frame_pointer_depth = 0;
  std::uint32_t distance = 0;
};

// A frame with that return address and stack pointer is live on this thread. It takes no lock and allocates nothing.
FrameRule rule_for(Address return_address, Address stack_pointer, std::uint64_t modules_unloaded);

}  // namespace strictmpi
