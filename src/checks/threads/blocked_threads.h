// Determines from /proc whether the program's threads outside MPI can still act. A rank is deadlocked only if none of
// them can make the call that would end the wait.
#pragma once

#include <sys/types.h>

#include <vector>

namespace strictmpi::checks {

// Whether all of the program's threads, apart from `waiting`, sleep until another thread wakes them: in a join, or on a
// lock or a condition variable with no timeout. Such threads stay asleep for as long as the given ones wait in MPI.
bool are_other_threads_blocked(const std::vector<pid_t>& waiting);

// Whether the program has a handler for a signal that another process or a timer could send to make it act.
bool handles_a_waking_signal();
bool handles_signal(int number);

}  // namespace strictmpi::checks
