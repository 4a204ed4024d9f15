// Checks the standard's rules for threads: the thread level, concurrent collectives on one communicator, concurrent
// waits for one request, and which thread may finalize.
#pragma once

#include "runtime/communicators/comm.h"
#include "runtime/requests/completion.h"
#include "runtime/state/job.h"

namespace strictmpi::checks {

// False as long as only the main thread has called, and no callback of MPI_T has run under restrictions.
inline bool checks_each_call = false;
// The callback of MPI_T that this thread is running may call little else than MPI_T.
[[gnu::tls_model("initial-exec")]] inline thread_local bool is_in_restricted_callback = false;

void check_thread_level();

inline void thread_may_call() {
  if (unlikely(checks_each_call) || unlikely(this_thread_tag() != job().main_thread)) check_thread_level();
}

// While a session is open, only a call's arguments show that the level of MPI_Init_thread applies to it.
void check_level_of_world_model();

// Whether a thread can call MPI while another waits in it: the level allows that, or the program has ignored the level.
bool threads_call_freely();

void no_other_collective(const Comm& comm);
void not_awaited_elsewhere(const Request& request);
void can_finalize_on_this_thread();

}  // namespace strictmpi::checks
