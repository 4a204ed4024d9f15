// Checks that RMA operations and synchronization calls are legal in the window's current access and exposure epochs.
// The runtime maintains the epochs, and these checks only read them.
#pragma once

#include "runtime/windows/window.h"

namespace strictmpi::checks {

void can_access(const Window& window, int rank);
void can_access_with_request(const Window& window, int rank);
void is_locked(const Window& window, int rank);
void is_any_locked(const Window& window);
// Only reports, since Open MPI accepts MPI_Win_sync at any time.
void can_sync(const Window& window);

void can_fence(const Window& window, unsigned assertions);
void can_post(const Window& window);
void can_start(const Window& window);
void can_lock(const Window& window, int rank);
void can_lock_all(const Window& window);
void can_unlock(const Window& window, int rank);
// `opener` names the function that opens the kind of epoch that the current call closes.
void can_close(const Window& window, const Site& epoch, const char* opener);
void can_free(const Window& window);

}  // namespace strictmpi::checks
