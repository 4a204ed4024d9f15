// Confirms cheaply that an earlier walk of the stack (unwinding.h) still holds, by the words that its frames have
// saved. The heap tracker links this code too.
#pragma once

#include "runtime/calls/unwinding.h"

namespace strictmpi {

// Reads any word of a stack, even one that a sanitizer has poisoned.
[[gnu::no_sanitize_address, gnu::no_sanitize_thread]] inline Address read_slot(Address slot) {
  return *pointer_to<const Address>(slot);
}

// On aarch64, a saved return address can have a signature in its top bits.
inline Address without_signature(Address return_address) {
#if defined(__aarch64__)
  return return_address & ((Address{1} << 48) - 1);
#else
  return return_address;
#endif
}

inline Address read_return_address(Address slot) {
  return without_signature(read_slot(slot));
}

// Whether every frame's slot is known, which list_saved_words() requires.
bool can_be_confirmed(std::span<const Frame> frames);

// A return address or a frame pointer on the stack.
struct SavedWord {
  bool has_changed() const { return read_slot(slot) != value; }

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
    if (unlikely(word.has_changed())) return false;
  }
  return true;
}

// Whether the frame is the one in which the process has started.
bool is_first_frame_of_process(const Frame& frame);

}  // namespace strictmpi
