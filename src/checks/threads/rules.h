// Checks the standard's rules for threads: the thread level, concurrent collectives on one communicator, concurrent
// waits for one request, and which thread may finalize.
#pragma once

#include "runtime/communicators/comm.h"
#include "runtime/requests/completion.h"
#include "runtime/state/job.h"

namespace strictmpi::checks {

inline bool has_other_thread_called = false;

void check_thread_level();

inline void thread_may_call() {
  if (has_other_thread_called || this_thread_tag() != job().main_thread) check_thread_level();
}

// Whether a thread can call MPI while another waits in it: the level allows that, or the program has ignored the level.
bool threads_call_freely();

void no_other_collective(const Comm& comm);
void not_awaited_elsewhere(const Request& request);
void can_finalize_on_this_thread();

}  // namespace strictmpi::checks
