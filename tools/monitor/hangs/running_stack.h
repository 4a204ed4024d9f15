// Reads the stack of a running rank from outside, with ptrace and libdw, so that a report can show where a rank is that
// is not waiting in MPI.
#pragma once

#include <sys/types.h>

#include "runtime/calls/location.h"

namespace strictmpi::monitor {

// Briefly stops the process's main thread and returns its stack. The stack is empty if the process cannot be traced, as
// under a debugger.
CodeStack read_running_stack(pid_t process);

}  // namespace strictmpi::monitor
