// With --pedantic, finds processes that have more threads than MPI_THREAD_SINGLE allows.
#pragma once

namespace strictmpi::checks {

void watch_for_new_threads();
// Called in MPI_Finalize.
void had_one_thread_if_single();

}  // namespace strictmpi::checks
