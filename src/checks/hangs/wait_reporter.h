// A rank's side of deadlock detection. The rank sends its wait state to the monitor when it has been blocked for a
// while, and carries out the monitor's commands: to answer a snapshot, or to end.
#pragma once

#include "runtime/progress/wait.h"

namespace strictmpi::checks {

// Sends the rank's wait state if it is due and has changed. Returns the time at which to call this function again.
Clock::time_point report_if_blocked(const Wait& wait);
// Remembers an unsuccessful test or probe, so that a snapshot can show what a polling rank is waiting for.
void note_poll(const Wait& poll, Clock::time_point now);
void handle_monitor_commands();

}  // namespace strictmpi::checks
