// Dispatches the events in the life of an RMA window to the checks on pending buffers, assertions and races.
#pragma once

#include "runtime/windows/protocol.h"

namespace strictmpi::checks {

// Starts checking a new window, and returns the window.
Ref<Window> window_created(Ref<Window> window);
void window_freed(const Window& window);
void memory_attached(const Window& window, Address base, Count bytes);
void memory_detached(const Window& window, Address base);

void before_fence(const Window& window, unsigned assertions);
void before_lock();
void before_post(const Window& window, unsigned assertions);
// Called at MPI_Win_fence, MPI_Win_post and MPI_Win_wait.
void target_synchronized(const Window& window);
void accesses_completed(const Window& window, int rank);
// See the functions of the same names in Observer.
VectorClock access_arrived(const Window& window, const IncomingAccess& access);
void signal_arrived(const Window& window, const WindowSignal& signal, const VectorClock& clock);
// Called after MPI_Win_sync.
void after_win_sync(const Window& window);

}  // namespace strictmpi::checks
