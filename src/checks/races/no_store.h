// Checks MPI_MODE_NOSTORE. From a fence, post or wait until any other synchronization, a store to the window makes that
// assertion false. Stores are seen by instrumentation, or else by checksums of the window's blocks.
//
// The checksums have to be taken before it is known whether the next call will assert. So they are taken in every epoch
// once the window has had the assertion, and before that until a budget is used up.
#pragma once

#include "runtime/windows/protocol.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {

// Called as a fence or post begins. It finds the blocks that have changed, if the call asserts MPI_MODE_NOSTORE.
void look_for_stores(const Window& window, unsigned assertions);
// Reports the changes that no other rank has made, and begins a new epoch. After a fence, all puts have arrived, so the
// result does not depend on which had arrived when the fence began.
void judge_and_watch_for_stores(const Window& window);
void stop_watching_for_stores(const Window& window);
void note_fence_entered(const Window& window);

void note_store(const Window& window, Site site);
void note_remote_write(const Window& window, const IncomingAccess& access);
void forget_stores(const Window& window);

}  // namespace strictmpi::checks
