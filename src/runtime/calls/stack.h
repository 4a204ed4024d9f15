#pragma once

#include <cstdint>
#include <span>

#include "runtime/base/ref.h"
#include "runtime/calls/modules.h"
#include "runtime/calls/unwinding.h"

namespace strictmpi {

// Equal stacks have equal ids. The empty stack is 0.
using StackId = std::uint32_t;

// One way that the program has reached an entry frame.
struct CallPath : RefCounted {
  EntryFrame entry;
  // Innermost first.
  std::vector<Frame> frames;
  StackId stack = 0;
  // If it runs through a library, another could have taken that one's place since.
  std::optional<std::uint64_t> modules_unloaded;
  // Null until the observer has set it.
  mutable Ref<RefCounted> observers_memo;
};

// The program's stack above an entry frame that is live on this thread.
Ref<const CallPath> capture_path(EntryFrame entry);
inline StackId capture_stack(EntryFrame entry) {
  return capture_path(entry)->stack;
}

StackId intern_stack(std::vector<PinnedAddress> addresses);
// Innermost first.
std::span<const PinnedAddress> pinned_addresses(StackId stack);

}  // namespace strictmpi
