// A lock-free cache of unwind rules by return address. libunwind reads a function's unwind table anew for each frame,
// which takes a microsecond, and a large program has tens of thousands of stacks. But those consist of far fewer return
// addresses, and the rule for a return address never changes.
#pragma once

#include "runtime/base/types.h"

namespace strictmpi {

// How to get from a frame to that of its caller.
struct FrameRule {
  enum class Kind : std::uint16_t {
    // Only libunwind can unwind the frame: it is a signal frame or realigns its stack, or the processor is not x86-64.
    kIrregular,
    kUnknownCode,
    kOutermost,
    // The top of the frame (the CFA), where the caller's stack pointer was, is at a fixed distance from the named
    // register.
    kFromStackPointer,
    kFromFramePointer,
  };

  Kind kind = Kind::kIrregular;
  // How far below the top the caller's frame pointer is saved, or zero if it is still in the register.
  std::uint16_t frame_pointer_depth = 0;
  std::uint32_t distance = 0;
};

// A frame with this return address and stack pointer must be live on the calling thread. The function takes no lock and
// allocates nothing.
FrameRule rule_for(Address return_address, Address stack_pointer, std::uint64_t modules_unloaded);

}  // namespace strictmpi
