// Walks the program's stack from an entry point, and confirms cheaply that an earlier walk still holds. The heap
// tracker links this code too, and calls it from malloc on any thread.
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

// Reads any word of a stack, even one that a sanitizer has poisoned.
[[gnu::no_sanitize_address, gnu::no_sanitize_thread]] inline Address read_slot(Address slot) {
  return *pointer_to<const Address>(slot);
}

// On aarch64, a saved return address can have a signature in its top bits.
inline Address read_return_address(Address slot) {
#if defined(__aarch64__)
  return read_slot(slot) & ((Address{1} << 48) - 1);
#else
  return read_slot(slot);
#endif
}

// Whether every frame's slot is known, which list_saved_words() requires.
bool can_be_confirmed(std::span<const Frame> frames);

// A return address or a frame pointer on the stack.
struct SavedWord {
  Address slot;
  Address value;
};
inline constexpr std::size_t kSavedWordsPerFrame = 2;

// Lists the words by which the frames, which are live, can be recognized above the same entry frame. Returns their
// number.
std::size_t list_saved_words(EntryFrame entry, std::span<const Frame> frames, std::span<SavedWord> words);

// Whether the words are still in their slots. If so, the stack is the same, and comparing them is faster than
// unwinding. Each frame that is confirmed proves that the slots of the next are still in use.
inline bool are_unchanged(std::span<const SavedWord> words) {
  for (const SavedWord& word : words) {
    if (unlikely(read_slot(word.slot) != word.value)) return false;
  }
  return true;
}

// Whether the frame is the one in which the process has started.
bool is_first_frame_of_process(const Frame& frame);

}  // namespace strictmpi
