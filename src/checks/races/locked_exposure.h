// A window may not be locked while it is exposed. The owner judges that by happens-before for MPI_Win_post. Between two
// fences, the window is exposed if any access of that epoch reaches it.
#pragma once

#include "runtime/windows/protocol.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {

void note_exposure_start(const Window& window);
void note_exposure_end(const Window& window);
void note_fenced_access(const Window& window, const AccessInfo& access);
// Also checks the hint no_locks.
void check_lock_signal(const Window& window, const WindowSignal& signal, const VectorClock& clock);
void forget_exposures(const Window& window);

}  // namespace strictmpi::checks
