// The MPI library's side of heap tracking: starts the tracker (heap_tracker.h) and looks up blocks. If the tracker is
// missing, switched off or bypassed by another allocator, no block is known.
#pragma once

#include <absl/functional/function_ref.h>

#include "checks/memory/heap_tracker.h"
#include "runtime/errors/checked_arithmetic.h"
#include "runtime/errors/problem.h"

namespace strictmpi::checks {

// Called when the program is about to free memory that MPI has seen. Returns whether MPI is still using the memory.
using ReleaseCheck = bool (*)(Interval memory, absl::FunctionRef<ShownCall()> releasing_call);

// Whether --uninitialized is on. The flag is set as the library is loaded, since memory is filled from then on.
inline bool reports_unset_data = false;

void start_tracking_heap(ReleaseCheck check);
void stop_tracking_heap();
bool is_tracking_heap();
// Notes what has gone unchecked so far, because tracking is off or freed blocks have been reused.
void note_limits_of_heap_tracking();
void track_allocation(Address start, Count bytes);

// Returns the block that contains the address or ends there. From then on, freeing the block calls the ReleaseCheck.
std::optional<heap::Block> watch_heap_block(Address address);
// Keeps a freed block from ever being reused.
void keep_heap_block(const heap::Block& block);
ShownCall allocation_of(const heap::Block& block);
ShownCall release_of(const heap::Block& block);

inline const heap::Tracker* loaded_tracker = nullptr;

// Return the counters of the same names in heap::Tracker, or zero if the tracker is not loaded.
inline std::uint64_t mapping_changes() {
  return loaded_tracker != nullptr ? loaded_tracker->mapping_changes.load() : 0;
}
inline std::uint64_t memory_changes() {
  return loaded_tracker != nullptr ? loaded_tracker->memory_changes.load() : 0;
}

}  // namespace strictmpi::checks
