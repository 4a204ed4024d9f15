// Feeds a rank's accesses to window memory into the RMA race detector: instrumented loads and stores, and the
// buffers of MPI calls. An index of exposed memory maps an address to the windows that contain it.
#pragma once

#include "checks/memory/mappings.h"
#include "checks/races/access.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/datatypes/buffer.h"
#include "runtime/protocol/strided_interval.h"

namespace strictmpi::checks {

// The memory is the part of `owner`, which only in a shared window can be another rank.
void expose_memory(const Window& window, Address base, Count bytes, int owner);
// Without `base`, withdraws all of the window's memory.
void withdraw_memory(const Window& window, std::optional<Address> base = std::nullopt);

bool is_any_memory_exposed();

// Describes an access that the logical thread is making. add_local_access() fills in the vector clock.
WindowAccess local_access(WindowAccess::Source source, Use use, Site site, LogicalThread& logical_thread);
// add_local_access() and note_buffer_use() ignore memory that is in no window.
void add_local_access(const StridedInterval& interval, WindowAccess access, LogicalThread& logical_thread);
// The call is the one that has passed the buffer, or null for the current one.
void note_buffer_use(const Buffer& buffer, Use use, const Call* call = nullptr);

// The acquire and release operations on a flag in window memory: the logical thread has read the flag, or the calling
// thread is writing it.
void learn_from_windows_at(Address address, LogicalThread& logical_thread);
void publish_to_windows_at(Address address);

}  // namespace strictmpi::checks
