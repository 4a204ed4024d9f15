// Detects hangs that involve dynamically connected processes, which the monitor's deadlock analysis cannot see.
#pragma once

#include "runtime/progress/wait.h"

namespace strictmpi::checks {

// Ends the job if the wait depends on processes that have exited, or if a connected job has died.
void end_job_if_peer_has_exited(const Wait& wait);

}  // namespace strictmpi::checks
