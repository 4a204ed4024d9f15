// Reports a thread that pthread_cancel hits while it waits in an MPI call, or that waits with a cancellation pending. A
// program that changes the cancel state may have made that safe, so it is not checked.
#pragma once

#include "runtime/progress/wait.h"

namespace strictmpi::checks {

// Intercepts pthread_cancel from now on. The library's lock is released meanwhile.
void watch_for_cancellations();
void report_if_cancelled(const Wait& wait);

}  // namespace strictmpi::checks
