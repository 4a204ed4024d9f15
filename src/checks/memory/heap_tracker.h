// The interface between the MPI library and the heap tracker (src/interposers/heap), which is a separate shared
// library. The MPI library calls the tracker through Tracker, and the tracker calls back through Listener.
#pragma once

#include <atomic>
#include <optional>

#include "runtime/calls/saved_words.h"

namespace strictmpi {
class ActiveCall;
}

namespace strictmpi::heap {

// With --uninitialized, new memory is filled with a pattern that repeats every four bytes.
inline std::uint8_t unset_byte_at(Address address) {
  constexpr std::uint32_t kPattern = 0xB7A3D1E5;
  return static_cast<std::uint8_t>(kPattern >> (address & 3) * 8);
}

inline void fill_with_unset_pattern(Address start, Count bytes) {
  for (Address address = start; address < start + bytes; ++address)
    *pointer_to<std::uint8_t>(address) = unset_byte_at(address);
}

// A call that has allocated or freed memory.
struct Caller {
  const char* function;
  EntryFrame entry;
};

// An allocating or freeing call, with its stack.
struct Origin {
  // Twelve frames are enough to get out of an unoptimized std::vector.
  static constexpr std::size_t kMaxFrames = 12;

  const char* function;
  std::array<Address, kMaxFrames> return_addresses;
  std::size_t depth;
};

// The tracker calls the MPI library's unwind(), so that the two share the rules that it has learnt.
using Unwinder = decltype(unwind);

struct Block {
  Address start;
  Count bytes;
  bool is_freed;
  bool is_watched;
  // Those of the block's pages that have never been touched are unset, although they are not filled.
  bool has_untouched_pages;
};

// The tracker's per-thread state. The MPI library holds the storage, since the loader's tracing mode, which ldd uses,
// fails an assertion on an ELF filter that has thread-local data.
struct ThreadState {
  bool is_unwinding = false;
  // The thread is in dl_iterate_phdr, so it holds a loader lock that the holder of the library's lock may be waiting
  // for.
  bool is_listing_modules = false;
  bool has_asked_for_shard = false;
  // The thread has begun to run the destructors of its keys.
  bool is_ending = false;
  // The thread's quarantine shard, which it asks for when it first frees a block.
  void* quarantine_shard = nullptr;
  // The id of the last origin that had to be searched for.
  std::uint16_t last_searched_origin = 0;
};

// A thread-local variable of the MPI library, which lies at the same distance from every thread's pointer.
template <class T>
class ThreadLocal {
 public:
  ThreadLocal() = default;
  explicit ThreadLocal(T& own) : distance_(address_of(&own) - address_of(__builtin_thread_pointer())) {}

  T& get() const { return *pointer_to<T>(address_of(__builtin_thread_pointer()) + distance_); }

 private:
  Count distance_ = 0;
};

// The tracker uses these on any thread.
struct Listener {
  ThreadState& thread_state() const { return state.get(); }
  // What the library allocates for itself is not tracked.
  bool is_in_library() const { return active_call.get() != nullptr || is_in_scope.get(); }

  ThreadLocal<ThreadState> state;
  ThreadLocal<ActiveCall*> active_call;
  ThreadLocal<bool> is_in_scope;
  // Returns the MPI call that the thread is executing. `function` is null if there is none.
  Caller (*library_caller)();
  // Called when a watched block is freed, or any memory is unmapped. Returns whether MPI is still using the memory,
  // which then must not be released.
  bool (*is_released_early)(Address start, Count bytes, Caller caller);
  bool fills_new_memory;
};

struct Tracker {
  // Until start() has been called, a tracker that was preloaded keeps only the blocks' bounds, and any other nothing.
  void (*start)(Listener listener);
  void (*stop)();
  // Blocks have no stacks until capture_origins() has been called.
  void (*capture_origins)(Unwinder* unwinder);
  // Returns the block that contains the address or ends there.
  std::optional<Block> (*find)(Address address);
  // Tracks a block that the library has allocated for the program.
  void (*adopt)(Address start, Count bytes);
  void (*watch)(Address start);
  // Keeps a freed block from ever being reused.
  void (*keep)(Address start);
  Origin (*allocation_of)(Address start);
  Origin (*release_of)(Address start);
  bool (*is_tracking)();
  // Returns how many freed blocks have left the quarantine, or passed it by, since the last call.
  Count (*take_reused_blocks)();
  // A counter that grows whenever the program unmaps memory or changes its protection.
  const std::atomic<std::uint64_t>& mapping_changes;
  // A counter that grows with `mapping_changes`, and also whenever a watched block is freed.
  const std::atomic<std::uint64_t>& memory_changes;
};

}  // namespace strictmpi::heap

// The symbol is weak, since the MPI library also works without the tracker.
extern "C" [[gnu::weak, gnu::visibility("default")]] const strictmpi::heap::Tracker* strictmpi_heap_tracker();
