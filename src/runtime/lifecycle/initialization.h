// MPI_Init and MPI_Finalize. The first use of MPI, by MPI_Init or a session, joins the job and starts the engine, which
// then lasts until the process ends.
#pragma once

#include "runtime/state/job.h"

namespace strictmpi {

// MPI_Init and each session call begin_using_mpi() before they count as open, and end_using_mpi() once they no longer
// do.
void begin_using_mpi();
void end_using_mpi();

void initialize(ThreadLevel level);
void finalize();

}  // namespace strictmpi
