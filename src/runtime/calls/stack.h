// Captures the stacks of MPI calls and interns them as 32-bit ids. Unwinding is slow, so each path to an entry point is
// cached, and reused while its return addresses are still in their stack slots. The library's lock guards the cache.
#pragma once

#include <absl/container/inlined_vector.h>
#include <cstdint>
#include <span>

#include "runtime/base/ref.h"
#include "runtime/calls/modules.h"
#include "runtime/calls/recursion.h"

namespace strictmpi {

// A stack keeps only this many frames, the innermost ones.
inline constexpr std::size_t kMaxFrames = 32;

// Equal stacks have equal ids. The empty stack is 0.
using StackId = std::uint32_t;

// A chain of calls by which the program has reached an entry frame.
struct CallPath : RefCounted {
  // Whether a cached path is the one above an entry frame that is live on this thread.
  bool leads_to(EntryFrame live) const {
    if (unlikely(entry != live) || !are_unchanged(words)) return false;
    return (likely(loose_frames.empty()) || frames_unchanged(loose_frames)) &&
           (likely(!modules_unloaded) || modules_unloaded == strictmpi::modules_unloaded());
  }

  std::vector<Address> return_addresses() const;

  // The interned stack, whose addresses begin with those of `frames`.
  StackId stack = 0;
  EntryFrame entry;
  // The words confirm `frames`, which are innermost first. Keeping them inline saves each call a cache miss.
  absl::InlinedVector<SavedWord, 10> words;
  // If a recursion has been shortened, `frames` ends where the recursion begins. The loose frames follow, and serve
  // only to confirm the path.
  std::vector<LooseFrame> loose_frames;
  // The value of modules_unloaded() at capture, if the path runs through a library that can be unloaded. Once the count
  // has grown, another library could be at the same addresses.
  std::optional<std::uint64_t> modules_unloaded;
  std::vector<Frame> frames;
  // The path can be confirmed without unwinding.
  bool is_cached = false;
  // Data that the observer caches for this path. The pointer is null until the observer sets it.
  mutable Ref<RefCounted> observer_cache;
};

// The stack of the latest call that has needed one.
inline StackId latest_stack = 0;

// Returns the program's stack above an entry frame, which must be live on this thread.
Ref<const CallPath> capture_path(EntryFrame entry);
inline StackId capture_stack(EntryFrame entry) {
  return capture_path(entry)->stack;
}

// A cached pin(). The address must be that of a frame in a path that has just been captured.
PinnedAddress pin_return_address(Address address);

StackId intern_stack(std::span<const PinnedAddress> addresses);
// Innermost first.
std::span<const PinnedAddress> pinned_addresses(StackId stack);

}  // namespace strictmpi
