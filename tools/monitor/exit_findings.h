// Makes the findings for ranks that ended with no chance to report it themselves: by a signal, or by leaving MPI
// without running exit handlers.
#pragma once

#include "monitor/monitor.h"
#include "runtime/protocol/crash_record.h"

namespace strictmpi::monitor {

// Reports a rank's fatal signal, at most once. The crash record is empty if the signal could not be caught.
void report_signal(Monitor& monitor, int rank, int signal, CrashRecord& crash_record,
                   DispositionHandler then = nullptr);

// Reports an _exit, or an exec, between MPI_Init and MPI_Finalize.
void report_silent_exit(Monitor& monitor, int rank, int status);

// Reports a rank that has exited without MPI_Init, although other ranks wait for it.
void report_exit_without_init(Monitor& monitor, int rank, const std::optional<Location>& spawning_call);

}  // namespace strictmpi::monitor
