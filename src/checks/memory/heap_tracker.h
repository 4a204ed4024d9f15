#pragma once

// What the library and the heap tracker, which is a library of its own, know of each other.

#include <atomic>
#include <optional>

#include "runtime/calls/unwinding.h"

namespace strictmpi::heap {

// A call that has allocated or freed memory.
struct Caller {
  const char* function;
  EntryFrame entry;
};

// Such a call, with its stack.
struct Origin {
  const char* function = nullptr;
  std::span<const Frame> frames;
};

struct Block {
  Address start;
  Count bytes;
  bool is_freed;
  bool is_watched;
};

// These are called on any thread.
struct Listener {
  // Whether the library is at work. What it allocates for itself is not tracked.
  bool (*is_in_library)();
  // The call of the program's that it works for. The function is null if there is none.
  Caller (*library_caller)();
  // A watched block is freed, or any memory is unmapped. Returns whether it is still in use, and so has to stay.
  bool (*is_released_early)(Address start, Count bytes, Caller caller);
};

struct Tracker {
  // Nothing is tracked before this.
  void (*start)(Listener listener);
  void (*stop)();
  // Blocks have no stacks before this.
  void (*capture_origins)();
  // The block that holds the address, or ends there.
  std::optional<Block> (*find)(Address address);
  // Tracks a block that the library has allocated for the program.
  void (*adopt)(Address start, Count bytes);
  void (*watch)(Address start);
  // Keeps a freed block from ever being reused.
  void (*keep)(Address start);
  Origin (*allocation_of)(Address start);
  Origin (*release_of)(Address start);
  // It grows whenever the program unmaps memory or changes its protection.
  const std::atomic<std::uint64_t>& mapping_changes;
  // It grows then too, and whenever a watched block goes.
  const std::atomic<std::uint64_t>& memory_changes;
};

}  // namespace strictmpi::heap

// Weak, since the library works without the tracker.
extern "C" [[gnu::weak, gnu::visibility("default")]] const strictmpi::heap::Tracker* strictmpi_heap_tracker();
