// Walks the program's stack from an entry point. The heap tracker calls this code too, from malloc on any thread.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "runtime/base/tuning.h"
#include "runtime/base/types.h"

// The macro must be expanded in the entry point itself, whose caller is the program.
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

// The stack frame of a function that has a call in progress.
struct Frame {
  Address return_address;
  // Where the callee has saved the return address, or zero if that slot was not found.
  Address slot;
  Address stack_pointer;
  Address frame_pointer;
  // Where a callee has saved the frame pointer, if the frame's size depends on it, as with a variable-length array.
  // Otherwise the slot is zero.
  Address frame_pointer_slot = 0;
};

// Fills in the frames above an entry frame that is live on this thread, innermost first. Returns their number, which is
// at least one.
std::size_t unwind(EntryFrame entry, std::span<Frame> frames);
// Like unwind(), but uses only libunwind and not the cached rules.
std::size_t unwind_slowly(EntryFrame entry, std::span<Frame> frames);

// The registers that an MPI call gives back to its caller as they were. All others are dead across the call.
struct CallersRegisters {
  // The numbers that DWARF gives to the registers in `preserved`.
  static constexpr std::array<int, 6> kNumbers = {6, 3, 12, 13, 14, 15};

  Address stack_pointer;
  Address return_address;
  std::array<Address, 6> preserved;

  friend bool operator==(const CallersRegisters&, const CallersRegisters&) = default;
};

// Returns nullopt if the stack cannot be unwound, and on other processors than x86-64.
std::optional<CallersRegisters> read_callers_registers(EntryFrame entry);

// Counts the modules that have been unloaded. Once the count has grown, an address may belong to other code than
// before.
std::uint64_t modules_unloaded();
// Counts the modules that have ever been loaded.
std::uint64_t modules_loaded();

}  // namespace strictmpi
