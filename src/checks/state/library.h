// Checks calls against the library's life cycle: before MPI_Init, after MPI_Finalize, and at process exit. Also reports
// MPI_Abort and functions that the standard has removed.
#pragma once

#include "runtime/state/job.h"

namespace strictmpi::checks {

[[noreturn]] void refuse_phase();

inline void library_is_running() {
  if (!job().is_active()) refuse_phase();
}

void library_is_fresh();
// Reports a spawned process whose command has forked it.
void spawned_without_fork();
void library_can_finalize();
// Called in MPI_Finalize, which would otherwise be matched with whatever the other ranks wait in.
void end_job_after_uncaught_exception();
void library_was_finalized(int exit_status);
void report_abort(int code);
// The timers work at any time in StrictMPI, as on common MPIs, so this check only warns.
void timer_is_running();
void was_removed(const char* successor);

}  // namespace strictmpi::checks
