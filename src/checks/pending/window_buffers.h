// Tracks the pending buffers of an RMA window: the window's own memory until it is freed or detached, and the origin
// buffers of its operations until they are completed.
#pragma once

#include "checks/pending/operation.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {

// The current call must be the one that exposes the memory, since findings show that call.
void track_window_memory(const Window& window, Address base, Count bytes);
void untrack_window_memory(const Window& window, Address base);
void report_window_memory_out_of_scope(const Window& window);

void add_origin_buffers(const Window& window, int rank, Ref<PendingOperation> operation);
void release_origin_buffers(const Window& window, int rank);

void untrack_window_buffers(const Window& window);

}  // namespace strictmpi::checks
