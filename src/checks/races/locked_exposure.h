// A window may not be locked while its owner has exposed it with MPI_Win_post. The owner judges that by happens-before.
#pragma once

#include "runtime/windows/protocol.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {

void note_exposure_start(const Window& window);
void note_exposure_end(const Window& window);
// Also checks the hint no_locks.
void check_lock_signal(const Window& window, const WindowSignal& signal, const VectorClock& clock);
void forget_exposures(const Window& window);

}  // namespace strictmpi::checks
