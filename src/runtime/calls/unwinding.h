#pragma once

#include <span>

#include "runtime/base/types.h"

// It must be expanded in the entry point itself, whose frame is the last before the program's.
#define STRICTMPI_ENTRY_FRAME                                                       \
  ::strictmpi::EntryFrame {                                                         \
    address_of(__builtin_return_address(0)), address_of(__builtin_frame_address(0)) \
  }

namespace strictmpi {

// Where the program entered the library.
struct EntryFrame {
  Address return_address = 0;
  Address frame_address = 0;

  std::size_t hash(int bits) const {
    return static_cast<std::uint64_t>(return_address + frame_address) * kGoldenRatio >> (64 - bits);
  }

  friend bool operator==(EntryFrame, EntryFrame) = default;
};

// A function that waits for its callee to return.
struct Frame {
  Address return_address;
  // Where the callee has saved that. Zero if it was not found.
  Address slot;
  Address stack_pointer;
  Address frame_pointer;
};

// Fills in the frames above an entry that is live on this thread, innermost first. Returns how many: at least one.
std::size_t unwind(EntryFrame entry, std::span<Frame> frames);
// The same, by libunwind alone.
std::size_t unwind_slowly(EntryFrame entry, std::span<Frame> frames);

// When it has grown, other code can have the addresses of some that has gone.
std::uint64_t modules_unloaded();

// Any word of a stack, even one that a sanitizer guards.
[[gnu::no_sanitize_address, gnu::no_sanitize_thread]] inline Address read_slot(Address slot) {
  return *pointer_to<const Address>(slot);
}

bool can_be_confirmed(std::span<const Frame> frames);

// While the same return addresses stand in the same slots, the stack is the same, and comparing them is faster
// than unwinding.
inline bool still_stand(std::span<const Frame> frames) {
#pragma GCC unroll 4
  for (const Frame& frame : frames) {
    if (read_slot(frame.slot) != frame.return_address) return false;
  }
  return true;
}

}  // namespace strictmpi
